traffic:
  - int: {clone: true, size: 16, count: 2, interval: 100us}
