version: 1
id: tree-leaf-floats
title: A leaf's partial of floats is within the rounding error
rules: [batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce: {sources: [0, 1, 2], rounds: 12, op: sum, type: f32, fields: {sinc.sources: 4}}
