version: 1
id: min-negative
title: The minimum of integers that are all negative
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: min, type: i32, rounds: 8, values: {random: {max: -1}}}
