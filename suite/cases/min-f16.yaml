version: 1
id: min-f16
title: The minimum of f16 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: f16, rounds: 16, elements: 9}
