carrier: ethernet
traffic:
  - reduce: {group: 1, sources: 2, elements: 3}
  - reduce: {group: 2, sources: 2, op: xor, elements: 5, loopback: true, start: 10us}
  - sequencer: {group: 3, sources: 1, vlan: 30, start: 20us}
