traffic:
  - int: {version: 0.5, size: 16, count: 2, interval: 100us}
