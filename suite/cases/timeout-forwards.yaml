version: 1
id: timeout-forwards
title: An incomplete batch is forwarded, every packet unchanged
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: should
scenario:
  traffic:
    - reduce: {sources: 4, rounds: 3, interval: 0.3 timeout, impair: {loss: {source: 3}}}
