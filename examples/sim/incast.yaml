# Nine hosts send to one, which no choice of paths can help.
version: 1
name: incast
fabric:
  leaf_spine: {leaves: 4, spines: 8, hosts: 8}
  rate: 10Gbps
setup:
  congestion: {pfc: {}}
traffic:
  - incast: {name: incast, from: [h9..h11, h17..h19, h25..h27], to: h1, bytes: 2MB, spread: 100us}
