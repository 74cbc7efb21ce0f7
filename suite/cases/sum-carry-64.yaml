version: 1
id: sum-carry-64
title: Carries cross the middle of a 64-bit sum
rules: [batch.value]
section: "4"
level: must
scenario:
  traffic:
    - reduce:
        op: sum
        type: i64
        sources: 2
        rounds: 6
        values: {by_source: [[0xFFFFFFFF, 0xFFFFFFFFFFFF, -1], [1, 1, 1]]}
