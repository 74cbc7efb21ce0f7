# Three hosts send to one, and INT shows where their packets wait.
#
# One packet in ten is cloned at its first leaf. The clone follows it, gathers each switch's queue
# and timestamps, and ends at the last leaf, which reports the stack to h1.
version: 1
name: INT clones of an incast
fabric:
  leaf_spine: {leaves: 3, spines: 2, hosts: 2}
  rate: 10Gbps
setup:
  int:
    mode: md
    sample: 10
    clone: true
    instructions: 0xFD80  # all but level 2 ports
    reports: {collector: 10.0.0.1}
traffic:
  - incast: {from: [h2, h3, h4], to: h5, bytes: 300kB}
