# A 6+2 Reed-Solomon code: spread over a tree with gf-sum, and on one node with rs-encode.
version: 1
name: erasure coding
fabric:
  fat_tree: {k: 4}
traffic:
  - erasure: {name: spread, from: h1..h6, to: h16, rounds: 100, parities: 2}
  - erasure: {name: one node, from: h9..h14, to: h15, rounds: 100, parities: 2, op: rs-encode}
