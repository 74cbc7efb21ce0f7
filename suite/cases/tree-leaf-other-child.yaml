version: 1
id: tree-leaf-other-child
title: A leaf forwards the packets of a source that is not its child
rules: [sinc.integrity, batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce: {sources: [3, 0, 1, 2], rounds: 6, seq: 0}
