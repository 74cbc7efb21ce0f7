traffic:
  - flow: {from: near, to: far, size: 32, count: 2, interval: 100us, ip: 6}
