version: 1
id: sum-f16
title: The sum of f16 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: f16, rounds: 16, elements: 9}
