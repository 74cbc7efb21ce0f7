version: 1
id: sum-u32
title: The sum of u32 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: u32, rounds: 16, elements: 9}
