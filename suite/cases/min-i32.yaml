version: 1
id: min-i32
title: The minimum of i32 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: i32, rounds: 16, elements: 9, values: random}
