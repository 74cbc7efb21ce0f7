# The draft's three use cases at once, on one switch.
seed: 1
traffic:
  - reduce: {group: 7, sources: 4, rounds: 500, op: sum, elements: 64, loopback: true}
  - sequencer: {group: 8, sources: 8, requests: 100, rate: 400kpps}
  - lock: {group: 9, sources: 4, requests: 200, keys: 4, rate: 400kpps}
