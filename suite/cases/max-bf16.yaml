version: 1
id: max-bf16
title: The maximum of bf16 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: bf16, rounds: 16, elements: 9}
