version: 1
id: sum-f32
title: The sum of f32 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: f32, rounds: 16, elements: 9}
