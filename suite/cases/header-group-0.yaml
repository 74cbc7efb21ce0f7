version: 1
id: header-group-0
title: Group ID 0
rules: [batch.value, sinc.header]
section: "7"
level: must
exact_ids: true
scenario:
  traffic:
    - reduce: {group: 0, rounds: 8}
