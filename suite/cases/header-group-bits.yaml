version: 1
id: header-group-bits
title: Groups that differ only in their high bits stay apart
rules: [batch.value]
section: "7"
level: must
exact_ids: true
scenario:
  traffic:
    - reduce: {group: 0x000005, rounds: 6}
    - reduce: {group: 0x010005, rounds: 6}
    - reduce: {group: 0x800005, rounds: 6}
