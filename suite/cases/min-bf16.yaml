version: 1
id: min-bf16
title: The minimum of bf16 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: bf16, rounds: 16, elements: 9}
