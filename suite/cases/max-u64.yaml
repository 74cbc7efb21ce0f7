version: 1
id: max-u64
title: The maximum of u64 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: u64, rounds: 16, elements: 9, values: random}
