# An all-reduce in a tree of leaves under one spine. The spine dies, and the tree is rebuilt.
version: 1
name: an aggregation tree
fabric:
  leaf_spine: {leaves: 3, spines: 2, hosts: 3}
failures:
  - {node: spine1, at: 400us}
traffic:
  - reduce: {name: gradients, group: 7, from: h1..h8, to: h9, rounds: 1000, type: f32, loopback: true, rate: 2Gbps}
