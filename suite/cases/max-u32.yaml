version: 1
id: max-u32
title: The maximum of u32 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: u32, rounds: 16, elements: 9, values: random}
