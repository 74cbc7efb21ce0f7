traffic:
  - erasure: {sources: 4, parities: 3, stripes: 2, chunk: 16}
