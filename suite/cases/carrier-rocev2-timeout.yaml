version: 1
id: carrier-rocev2-timeout
title: An incomplete batch over RoCEv2 is forwarded unchanged
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce: {sources: 4, rounds: 3, interval: 0.3 timeout, impair: {loss: {source: 3}}}
