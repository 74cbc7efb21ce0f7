version: 1
id: tree-root-result
title: The root sends the result once each child has contributed
rules: [batch.value, batch.complete, batch.once, sinc.header, sinc.done]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {root: {children: [100, 101]}}
scenario:
  traffic:
    - reduce: {sources: [100, 101], rounds: 12, fields: {sinc.sources: 4}}
