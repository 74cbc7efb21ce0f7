fabric:
  graph:
    switches: [L1, L2, L3, M2, S1, S2]
    hosts: [A, B, C, X, Y]
    links: [[A, L1], [L1, L2], [L1, M2], [L2, S1], [L2, S2], [M2, S1], [M2, S2], [X, S1], [S1, L3], [S2, L3], [L3, B], [C, L3], [L3, Y]]
  rate: 10Mbps
setup:
  congestion: {host: {payload: 64, timeout: 100ms, cnp_interval: 2ms}}
traffic:
  - flow: {name: A to B, from: A, to: B, bytes: 4kB, rate: 8Mbps, source_port: 50000}
  - flow: {name: X to Y, from: X, to: Y, bytes: 640, start: 1200us}
  - flow: {name: C to B, from: C, to: B, bytes: 640, start: 5ms}
