version: 1
id: tunnel-nsh-timeout
title: An incomplete batch in NSH over VXLAN-GPE is forwarded unchanged
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - reduce: {sources: 4, rounds: 3, interval: 0.3 timeout, impair: {loss: {source: 3}}}
