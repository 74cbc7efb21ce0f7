version: 1
id: batch-mismatch-loopback
title: A contribution with another L flag does not count
rules: [sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - packet: {seq: 0, sources: 2, source: 0, elements: 2, count: 4, interval: 2 timeout}
    - packet:
        seq: 0
        sources: 2
        loopback: true
        source: 1
        elements: 2
        count: 4
        interval: 2 timeout
        start: 0.1 timeout
