version: 1
id: tree-inner-fallback-below
title: An inner node forwards what a leaf has given up
rules: [sinc.integrity, sinc.lost]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {inner: {id: 200, children: [100, 101, 3]}}
scenario:
  traffic:
    - reduce: {sources: [0, 1, 101, 3], rounds: 3, fields: {sinc.sources: 8}}
