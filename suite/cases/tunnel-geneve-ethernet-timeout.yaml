version: 1
id: tunnel-geneve-ethernet-timeout
title: An incomplete batch in Geneve with an inner Ethernet frame is forwarded unchanged
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {sources: 4, rounds: 3, interval: 0.3 timeout, impair: {loss: {source: 3}}}
