version: 1
id: tree-leaf-repeat
title: A contribution comes again after the partial has left
rules: [batch.value, sinc.spurious]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce:
        sources: [0, 1, 2]
        rounds: 4
        impair: {duplicate: {source: 1, round: 2, delay: 0.5 retain}}
        fields: {sinc.sources: 4}
