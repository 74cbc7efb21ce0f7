# The first pair is 1 and nine tenths of the step to the next value.
version: 1
id: sum-edges-bf16
title: Rounding, subnormals, infinity and NaN in a bf16 sum
rules: [batch.value]
section: "4"
level: profile
scenario:
  traffic:
    - reduce:
        op: sum
        type: bf16
        sources: 2
        rounds: 6
        values:
          by_source:
            - [1, 1.0e-39, inf, inf, nan, 1, max, -0.0]
            - [0.007, 1.0e-39, 1, -inf, 1, nan, max, 0]
