traffic:
  - reduce: {sources: 3, rounds: 2, elements: 2}
