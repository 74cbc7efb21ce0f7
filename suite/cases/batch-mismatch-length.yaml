version: 1
id: batch-mismatch-length
title: A contribution with another data length does not count
rules: [sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - packet: {seq: 0, sources: 2, source: 0, elements: 2, count: 4, interval: 2 timeout}
    - packet:
        seq: 0
        sources: 2
        source: 1
        elements: 3
        count: 4
        interval: 2 timeout
        start: 0.1 timeout
