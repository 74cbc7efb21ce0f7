# Only the spines compute, and only so much. What they cannot take, the hosts do.
version: 1
name: admission
fabric:
  leaf_spine: {leaves: 2, spines: 2, hosts: 3}
sinc:
  nodes:
    spine*: {operations: [sum, fetch-add], slots: 16, elements: 256}
traffic:
  - reduce: {name: first, to: h6, rounds: 300, window: 12, rate: 1Gbps}
  - reduce: {name: second, to: h6, rounds: 300, window: 12, rate: 1Gbps}
  - reduce: {name: no slots, to: h6, rounds: 300, window: 12}
  - reduce: {name: too fast, to: h6, rounds: 300, window: 4, rate: 4Gbps}
  - reduce: {name: maximum, to: h6, rounds: 300, op: max}
  - reduce: {name: after teardown, to: h6, rounds: 300, window: 12, start: 3ms}
