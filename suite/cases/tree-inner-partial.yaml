version: 1
id: tree-inner-partial
title: An inner node gathers partials and hosts alike
rules: [batch.value, batch.complete, batch.once, sinc.header]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {inner: {id: 200, children: [100, 101, 3]}}
scenario:
  traffic:
    - reduce: {sources: [100, 101, 3], rounds: 12, fields: {sinc.sources: 8}}
