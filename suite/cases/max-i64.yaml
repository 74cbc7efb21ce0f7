version: 1
id: max-i64
title: The maximum of i64 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: i64, rounds: 16, elements: 9, values: random}
