# Stalls with known causes, beside an incast that brings PFC: in group 7, h3 (Source ID 3) is late
# for a while; in group 8, h5 (Source ID 2) falls silent, so that this run does not finish.
version: 1
name: stalls
fabric:
  leaf_spine: {leaves: 3, spines: 2, hosts: 3}
setup:
  congestion: {pfc: {xoff: 40kB, xon: 30kB}}
traffic:
  - reduce: {name: straggler, group: 7, from: h1..h6, to: h9, rounds: 400, loopback: true, late: {h3: {from: 100, until: 140, by: 600us}}}
  - reduce: {name: crash, group: 8, from: h4..h7, to: h9, rounds: 400, rate: 1Gbps, silent: {h5: {from: 250}}, patience: 30ms}
  - incast: {from: h1..h6, to: h8, bytes: 300kB, start: 200us}
