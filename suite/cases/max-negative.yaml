version: 1
id: max-negative
title: The maximum of integers that are all negative
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: max, type: i32, rounds: 8, values: {random: {max: -1}}}
