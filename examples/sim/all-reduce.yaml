# Two training jobs share a fat tree: one sums gradients around a ring, the other exchanges tokens.
version: 1
name: two training jobs
fabric:
  fat_tree: {k: 4}
  rate: 25Gbps
setup:
  congestion: {pfc: {}}
traffic:
  - all_reduce: {name: gradients, hosts: [h1, h5, h9, h13, h2, h6, h10, h14], bytes: 1MB, rounds: 2, gap: 200us}
  - all_to_all: {name: experts, hosts: [h3, h4, h7, h8, h11, h12, h15, h16], bytes: 100kB}
