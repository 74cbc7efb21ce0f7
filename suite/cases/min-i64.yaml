version: 1
id: min-i64
title: The minimum of i64 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: i64, rounds: 16, elements: 9, values: random}
