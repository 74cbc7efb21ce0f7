version: 1
id: sum-u64
title: The sum of u64 vectors
rules: [batch.value, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - reduce: {op: sum, type: u64, rounds: 16, elements: 9}
