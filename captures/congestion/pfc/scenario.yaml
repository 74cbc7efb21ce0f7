fabric:
  graph: {switches: [S], hosts: [A, B, C], links: [[A, S], [B, S], [S, C]]}
  rate: 100Mbps
setup:
  congestion: {host: {payload: 64}, pfc: {xoff: 1kB, xon: 500B}}
traffic:
  - incast: {from: [A, B], to: C, bytes: 1600}
