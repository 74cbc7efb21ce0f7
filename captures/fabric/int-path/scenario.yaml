fabric:
  leaf_spine: {leaves: 2, spines: 1, hosts: 2}
setup:
  int: {mode: md, reports: {collector: 10.0.0.4}}
traffic:
  - flow: {from: h1, to: h3, bytes: 64, rounds: 2}
