# What `--demo` shows. Group 7 stalls when h5 falls silent, group 8 has a straggler, h11 suffers an
# incast, large flows meet on the spines, and the switch that serves group 9 skips tickets.
version: 1
name: demo
fabric:
  leaf_spine: {leaves: 4, spines: 2, hosts: 3}
  rate: 2Gbps
setup:
  congestion: {pfc: {}}
  int:
    sample: 8
    clone: true
    instructions: 0xF080
    reports: {collector: 10.0.0.1}
faults: {"*": added-twice}
traffic:
  - reduce: {name: training, group: 7, from: h2..h9, to: h12, rounds: 4000, loopback: true, rate: 200Mbps, silent: {h5: {from: 900}}, patience: 25ms, retry: 8ms}
  - reduce: {name: inference, group: 8, from: h7..h10, to: h12, rounds: 1000, type: f32, rate: 70Mbps, late: {h8: {from: 300, until: 1000, by: 400us}}}
  - sequencer: {group: 9, from: h2..h5, to: h12, requests: 700, rate: 10Mbps}
  - lock: {group: 10, from: h6..h9, to: h12, rounds: 150, keys: 2, hold: 80us}
  - incast: {from: [h2, h3, h4, h6, h7], to: h11, bytes: 300kB, rounds: 4, gap: 4ms, start: 2ms}
  - permutation: {hosts: [h2, h3, h4, h6, h7, h9], bytes: 2MB, start: 6ms, rounds: 2, gap: 4ms}
