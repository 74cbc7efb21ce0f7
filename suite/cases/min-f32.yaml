version: 1
id: min-f32
title: The minimum of f32 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: f32, rounds: 16, elements: 9}
