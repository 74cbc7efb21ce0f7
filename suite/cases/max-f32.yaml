version: 1
id: max-f32
title: The maximum of f32 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: f32, rounds: 16, elements: 9}
