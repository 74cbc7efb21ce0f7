version: 1
id: sum-overflow-u32
title: A u32 sum that overflows wraps or saturates, as the profile says
rules: [batch.value]
section: "4"
level: profile
scenario:
  traffic:
    - reduce:
        op: sum
        type: u32
        sources: 2
        rounds: 6
        values: {by_source: [[max, max, max, 0], [1, max, 0, 0]]}
