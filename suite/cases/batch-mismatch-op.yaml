version: 1
id: batch-mismatch-op
title: A contribution with another operation does not count
rules: [sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - packet: {seq: 0, sources: 2, source: 0, op: sum, type: i32, count: 4, interval: 2 timeout}
    - packet:
        seq: 0
        sources: 2
        source: 1
        op: max
        type: i32
        count: 4
        interval: 2 timeout
        start: 0.1 timeout
