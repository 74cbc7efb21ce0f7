traffic:
  - reduce: {sources: 2, rounds: 2, elements: 2, seq: 0x10000}
