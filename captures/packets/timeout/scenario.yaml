traffic:
  - reduce: {sources: 3, rounds: 2, elements: 2, impair: {loss: {source: 2, round: 1}}}
