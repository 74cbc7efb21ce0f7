traffic:
  - flow: {from: near, to: far, size: 100, cc: true, load: 3, count: 34}
