version: 1
id: min-f64
title: The minimum of f64 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: f64, rounds: 16, elements: 9}
