version: 1
id: tree-leaf-registers
title: A leaf leaves `fetch-add` to the root
rules: [sinc.unchanged, sinc.lost]
section: "6.1"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - sequencer: {sources: [0, 1, 2], requests: 3}
