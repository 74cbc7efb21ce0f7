version: 1
id: sum-i32
title: The sum of i32 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: i32, rounds: 16, elements: 9}
