version: 1
id: repeat-does-not-complete
title: A repeat does not stand in for a missing source
rules: [batch.complete, sinc.lost]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce:
        sources: 2
        rounds: 8
        interval: 0.4 timeout
        impair: {loss: {source: 1, round: [1, 4]}, duplicate: {source: 0, round: [1, 4], delay: 0.1 timeout}}
