version: 1
id: tree-leaf-partial
title: A leaf sends one partial for its children
rules: [batch.value, batch.complete, batch.once, sinc.header]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce: {sources: [0, 1, 2], rounds: 12, fields: {sinc.sources: 4}}
