version: 1
id: batch-interleaved-groups
title: Three groups use the same SeqNums at the same time
rules: [batch.value, batch.complete]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {group: 1, rounds: 20}
    - reduce: {group: 2, rounds: 20, sources: {up_to: 3}}
    - reduce: {group: 3, rounds: 20, elements: 5}
