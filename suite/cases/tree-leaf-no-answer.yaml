version: 1
id: tree-leaf-no-answer
title: Without an answer, the children get no result
rules: [batch.complete, sinc.spurious]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce: {sources: [0, 1, 2], rounds: 4, seq: 0, loopback: true, fields: {sinc.sources: 4}}
