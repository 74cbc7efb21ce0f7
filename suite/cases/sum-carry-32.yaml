version: 1
id: sum-carry-32
title: Carries cross every byte of a 32-bit sum
rules: [batch.value]
section: "4"
level: must
scenario:
  traffic:
    - reduce:
        op: sum
        type: i32
        sources: 2
        rounds: 6
        values: {by_source: [[0xFF, 0xFFFF, 0xFFFFFF, -1], [1, 1, 1, 1]]}
