version: 1
id: sum-overflow-i64
title: An i64 sum that overflows wraps or saturates, as the profile says
rules: [batch.value]
section: "4"
level: profile
scenario:
  traffic:
    - reduce:
        op: sum
        type: i64
        sources: 2
        rounds: 6
        values: {by_source: [[max, max, min, min, max], [1, max, -1, min, min]]}
