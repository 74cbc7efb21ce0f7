# The traffic of in-network.yaml and incast.yaml at once.
version: 1
name: in-network congestion and incast
fabric:
  leaf_spine: {leaves: 4, spines: 8, hosts: 8}
  rate: 10Gbps
setup:
  congestion: {pfc: {}}
traffic:
  - permutation: {name: pairs, hosts: [h2..h8, h12..h16, h20..h24, h28..h32], bytes: 10MB, spread: 100us}
  - incast: {name: incast, from: [h9..h11, h17..h19, h25..h27], to: h1, bytes: 2MB, spread: 100us}
