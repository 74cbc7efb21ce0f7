version: 1
id: min-edges-f32
title: Infinities, zeros, NaN and negatives in an f32 minimum
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce:
        op: min
        type: f32
        sources: 2
        rounds: 6
        values: {by_source: [[inf, -inf, nan, 1, 0, -1, max], [1, 1, 1, nan, -0.0, -2, min]]}
