traffic:
  - flow: {from: near, to: far, size: 32, count: 2, interval: 100us}
  - flow: {from: far, to: near, size: 32, count: 2, interval: 100us, cc: true, indicator: leaf}
