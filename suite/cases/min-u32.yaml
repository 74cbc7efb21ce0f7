version: 1
id: min-u32
title: The minimum of u32 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: u32, rounds: 16, elements: 9, values: random}
