version: 1
id: tree-root-rs-encode
title: The root takes `rs-encode` from the hosts
rules: [batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {root: {children: [100, 101]}}
scenario:
  traffic:
    - erasure: {task: write, sources: 4, stripes: 3, chunk: 8}
