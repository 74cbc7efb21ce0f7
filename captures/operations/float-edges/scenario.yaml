traffic:
  - reduce: {type: f32, sources: 2, values: {by_source: [[nan, inf, 1e-40, 1], [1, 1, 1e-40, -1]]}}
