# The first pair is 1 and nine tenths of the step to the next value.
version: 1
id: sum-edges-f64
title: Rounding, subnormals, infinity and NaN in an f64 sum
rules: [batch.value]
section: "4"
level: profile
scenario:
  traffic:
    - reduce:
        op: sum
        type: f64
        sources: 2
        rounds: 6
        values:
          by_source:
            - [1, 1.0e-310, inf, inf, nan, 1, max, -0.0]
            - [2.0e-16, 1.0e-310, 1, -inf, 1, nan, max, 0]
