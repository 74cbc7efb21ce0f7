version: 1
id: sum-bf16
title: The sum of bf16 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: bf16, rounds: 16, elements: 9}
