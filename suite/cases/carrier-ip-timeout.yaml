version: 1
id: carrier-ip-timeout
title: An incomplete batch straight over IP is forwarded unchanged
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  carrier: ip
  traffic:
    - reduce: {sources: 4, rounds: 3, interval: 0.3 timeout, impair: {loss: {source: 3}}}
