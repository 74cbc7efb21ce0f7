fabric:
  leaf_spine: {leaves: 3, spines: 1, hosts: 2}
traffic:
  - reduce: {group: 7, from: h1..h4, to: h5, rounds: 2, elements: 4, loopback: true}
