version: 1
id: tree-destination-overlap
title: A host that comes alone and inside a partial is counted once
rules: [batch.value, batch.complete]
section: "6"
level: profile
role: destination
setup:
  groups:
    1:
      tree:
        left: {id: 100, children: [0, 1]}
        right: {id: 101, children: [2, 3]}
        root: {children: [100, 101]}
scenario:
  traffic:
    - reduce: {sources: [0, 100, 1, 2, 101], rounds: 4, fields: {sinc.sources: 4}}
