version: 1
id: tree-destination-partials
title: The destination finishes a batch from a partial and two hosts
rules: [batch.value, sinc.lost]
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
    - reduce: {sources: [100, 2, 3], rounds: 4, fields: {sinc.sources: 4}}
