version: 1
id: tree-leaf-rs-encode
title: A leaf leaves `rs-encode` to the root
rules: [sinc.unchanged, sinc.lost]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - erasure: {task: write, sources: 3, stripes: 3, chunk: 8}
