# Four hosts sum 20 vectors.
traffic:
  - reduce: {group: 1, sources: 4, rounds: 20, op: sum, type: i32}
