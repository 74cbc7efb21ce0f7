version: 1
id: tree-root-timeout
title: A root that lacks a child forwards the partial that it has
rules: [batch.timeout, sinc.lost]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {root: {children: [100, 101]}}
scenario:
  traffic:
    - reduce: {sources: [100], rounds: 3, fields: {sinc.sources: 4}}
