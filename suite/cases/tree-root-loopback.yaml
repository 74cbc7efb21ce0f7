version: 1
id: tree-root-loopback
title: With L=1 the root answers each partial
rules: [sinc.loopback, batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {root: {children: [100, 101]}}
scenario:
  traffic:
    - reduce: {sources: [100, 101], rounds: 12, loopback: true, fields: {sinc.sources: 4}}
