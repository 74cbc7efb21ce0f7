version: 1
id: min-u64
title: The minimum of u64 vectors
rules: [batch.value, sinc.executes]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: u64, rounds: 16, elements: 9, values: random}
