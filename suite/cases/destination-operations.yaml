version: 1
id: destination-operations
title: Every reduction is finished
rules: [batch.value]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce: {op: sum, type: f32, rounds: 4}
    - reduce: {op: min, rounds: 4, start: 0.5 timeout}
    - reduce: {op: max, type: bf16, rounds: 4, start: 1 timeout}
    - reduce: {op: xor, rounds: 4, start: 1.5 timeout}
