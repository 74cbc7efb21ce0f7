version: 1
id: tree-leaf-start-end
title: A leaf answers its children's `start` and `end`
rules: [sinc.done, batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - packet: {op: start, seq: 100}
    - reduce: {sources: [0, 1, 2], rounds: 4, seq: 0, start: 0.1 timeout, fields: {sinc.sources: 4}}
    - packet: {op: end, seq: 101, start: 2 timeout}
