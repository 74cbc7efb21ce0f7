version: 1
id: sum-i64
title: The sum of i64 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: i64, rounds: 16, elements: 9}
