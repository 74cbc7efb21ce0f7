version: 1
id: header-group-max
title: Group ID 0xFFFFFF
rules: [batch.value, sinc.header]
section: "7"
level: must
exact_ids: true
scenario:
  traffic:
    - reduce: {group: 0xFFFFFF, rounds: 8}
