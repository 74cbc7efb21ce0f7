version: 1
id: integrity-flipped-bit
title: A contribution with a flipped bit is not counted
rules: [sinc.integrity, batch.value]
section: "5"
level: must
scenario:
  carrier: udp
  traffic:
    - reduce:
        sources: 2
        rounds: 10
        interval: 0.4 timeout
        impair: {corrupt: {source: 1, round: [2, 7], field: sinc.data}}
