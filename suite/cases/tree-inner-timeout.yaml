version: 1
id: tree-inner-timeout
title: An inner node that lacks a child forwards the partials that it has
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {inner: {id: 200, children: [100, 101, 3]}}
scenario:
  traffic:
    - reduce: {sources: [100, 101], rounds: 3, fields: {sinc.sources: 8}}
