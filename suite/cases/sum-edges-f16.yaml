# The first pair is 1 and nine tenths of the step to the next value.
version: 1
id: sum-edges-f16
title: Rounding, subnormals, infinity and NaN in an f16 sum
rules: [batch.value]
section: "4"
level: profile
scenario:
  traffic:
    - reduce:
        op: sum
        type: f16
        sources: 2
        rounds: 6
        values:
          by_source:
            - [1, 1.0e-6, inf, inf, nan, 1, max, -0.0]
            - [0.00088, 1.0e-6, 1, -inf, 1, nan, max, 0]
