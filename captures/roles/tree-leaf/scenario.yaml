traffic:
  - reduce: {sources: [0, 1], rounds: 2, elements: 2, fields: {sinc.sources: 4}}
