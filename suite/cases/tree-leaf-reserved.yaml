version: 1
id: tree-leaf-reserved
title: A partial has no reserved bits set
rules: [sinc.reserved-zero, batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce:
        sources: [0, 1, 2]
        rounds: 12
        fields: {sinc.sources: 4, sinc.reserved: [0, 0, 0, 21, 42, 63]}
