version: 1
id: sum-f64
title: The sum of f64 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: f64, rounds: 16, elements: 9}
