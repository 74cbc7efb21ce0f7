traffic:
  - reduce: {sources: 2, elements: 2}
