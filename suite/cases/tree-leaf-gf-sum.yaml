version: 1
id: tree-leaf-gf-sum
title: A leaf scales its chunks, and its partial has the coefficient 1
rules: [batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - erasure: {task: read, sources: [0, 1, 2], stripes: 6, chunk: 8, fields: {sinc.sources: 4}}
