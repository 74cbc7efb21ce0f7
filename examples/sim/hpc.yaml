# A master keeps jobs that are sensitive to latency away from other tenants' traffic.
#
# The switches report to h1, where the latency controller runs. Change `placement` to `blind`, and
# compare the solver's 99th percentile; the batch jobs are placed alike either way.
version: 1
name: latency-aware placement
fabric:
  leaf_spine: {leaves: 4, spines: 2, hosts: 3}
  rate: 10Gbps
setup:
  int:
    sample: 8
    instructions: 0xF080  # node, ports, latency, queue and buffer
    reports: {collector: 10.0.0.1}
traffic:
  - incast: {from: [h7, h8, h10], to: h4, bytes: 200kB, rounds: 8, gap: 400us}
  - incast: {from: [h5, h6, h12], to: h9, bytes: 400kB, rounds: 3, gap: 1ms, start: 2ms}
hpc:
  nodes: h4..h12
  peers: [h2, h3]
  placement: least-risky
  controller: {thresholds: [5us, 20us, 80us], horizon: 400us}
  jobs:
    - {name: solver, latency_sensitive: true, start: 500us, count: 12, every: 500us,
       messages: 50, bytes: 1kB, gap: 20us}
    - {name: batch, count: 6, every: 1ms, messages: 10, bytes: 20kB, gap: 200us}
