# The example of the slides on coordinated congestion management. Follow the flow from A to B:
#
#   A - L1 - L2 - S1 - L3 - B       X hangs off S1, and C and Y off L3.
#         \     X     /
#           M2 - S2 -
#
#   1  A sends it with CC=0.                 5  L2 moves it to S2.
#   2  L1 has a choice, and writes itself    6  C joins in towards B, so L3 sends A a
#      into the AR indicator.                   CC notification.
#   3  So does L2.                           7  A sends it with CC=1.
#   4  X congests S1, which has no other
#      path, and sends upstream AR to L2.
version: 1
name: the seven steps
seed: 1
fabric:
  graph:
    switches: [L1, L2, L3, M2, S1, S2]
    hosts: [A, B, C, X, Y]
    links:
      - [A, L1]
      - [L1, L2]
      - [L1, M2]
      - [L2, S1]
      - [L2, S2]
      - [M2, S1]
      - [M2, S2]
      - [X, S1]
      - [S1, L3]
      - [S2, L3]
      - [L3, B]
      - [C, L3]
      - [L3, Y]
  rate: 1Gbps
traffic:
  # With this seed, this port hashes to L2 and S1.
  - flow: {name: A to B, from: A, to: B, bytes: 1MB, rate: 800Mbps, source_port: 50000}
  - flow: {name: X to Y, from: X, to: Y, bytes: 200kB, start: 500us}
  - flow: {name: C to B, from: C, to: B, bytes: 200kB, start: 5ms}
