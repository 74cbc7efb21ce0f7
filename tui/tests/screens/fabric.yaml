fabric:
  leaf_spine: {leaves: 2, spines: 2, hosts: 4}
  rate: 2Gbps
setup:
  congestion: {pfc: {}}
  int: {sample: 4, clone: true, instructions: 0xF080, reports: {collector: 10.0.0.1}}
faults: {"*": added-twice}
traffic:
  - reduce: {group: 7, from: h2..h5, to: h8, rounds: 200, loopback: true, rate: 100Mbps, silent: {h4: {from: 120}}, patience: 25ms, retry: 8ms}
  - sequencer: {group: 9, from: h2..h3, to: h8, requests: 30, rate: 10Mbps}
  - lock: {group: 10, from: h5..h6, to: h8, rounds: 20, keys: 1, hold: 80us}
  - incast: {from: [h2, h3, h5, h6], to: h7, bytes: 200kB, start: 1ms}
