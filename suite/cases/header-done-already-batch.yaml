version: 1
id: header-done-already-batch
title: Contributions that arrive with D=1 are forwarded
rules: [sinc.unchanged]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {rounds: 4, fields: {sinc.done: 1}}
