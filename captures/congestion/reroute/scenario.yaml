traffic:
  # A flow may move once it is older than `hold`.
  - flow: {from: near, to: far, size: 100, interval: 0.5 hold, count: 4}
  - flow: {from: near, to: far, size: 100, seq: 4, start: 2 hold, load: 3, count: 34}
