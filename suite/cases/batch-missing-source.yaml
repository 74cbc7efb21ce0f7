version: 1
id: batch-missing-source
title: No result comes while a source is missing
rules: [batch.complete, sinc.lost]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce:
        sources: 3
        rounds: 8
        interval: 0.2 timeout
        impair: {loss: {source: 1, round: [2, 5]}}
