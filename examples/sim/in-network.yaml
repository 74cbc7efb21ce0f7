# Each host sends one flow and receives one, so queues grow only where paths collide.
version: 1
name: in-network congestion
fabric:
  leaf_spine: {leaves: 4, spines: 8, hosts: 8}
  rate: 10Gbps
setup:
  congestion: {pfc: {}}
traffic:
  - permutation: {name: pairs, hosts: [h2..h8, h12..h16, h20..h24, h28..h32], bytes: 10MB, spread: 100us}
