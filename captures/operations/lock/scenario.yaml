traffic:
  - lock: {sources: 3, requests: 6, shared: 40%, loopback: true}
