version: 1
id: tree-leaf-timeout
title: A leaf that lacks a child forwards the others
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce: {sources: [0, 1], rounds: 3, fields: {sinc.sources: 4}}
