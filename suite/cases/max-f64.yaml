version: 1
id: max-f64
title: The maximum of f64 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: f64, rounds: 16, elements: 9}
