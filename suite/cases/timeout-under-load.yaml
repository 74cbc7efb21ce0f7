version: 1
id: timeout-under-load
title: A batch times out while others go on
rules: [batch.timeout, sinc.lost, sinc.unchanged, batch.value]
section: "6.2"
level: should
scenario:
  traffic:
    - reduce:
        sources: 2
        rounds: 40
        interval: 0.1 timeout + 0.05 slack
        impair: {loss: {source: 1, round: 3}}
