version: 1
id: batch-any-order
title: Contributions arrive in any order
rules: [batch.value, batch.complete]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {rounds: 40, impair: {reorder: 60%}}
