version: 1
id: max-f16
title: The maximum of f16 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: f16, rounds: 16, elements: 9}
