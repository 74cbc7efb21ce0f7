version: 1
id: max-i32
title: The maximum of i32 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: i32, rounds: 16, elements: 9, values: random}
