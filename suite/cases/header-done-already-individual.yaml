version: 1
id: header-done-already-individual
title: A request that arrives with D=1 has no effect
rules: [sinc.unchanged, atomic.order]
section: "7"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {sinc.done: [0, 1]}}
