version: 1
id: tree-leaf-overflow
title: A leaf's partial overflows as the profile says
rules: [batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce: {sources: [0, 1, 2], rounds: 12, op: sum, values: random, fields: {sinc.sources: 4}}
