traffic:
  - reduce: {group: 1, sources: 2, elements: 2, fields: {sinc.reserved: 0x2A}}
  - reduce: {group: 2, sources: 2, elements: 2, gap: 8, start: 10us}
  - packet: {group: 3, op: fetch-add, fields: {sinc.done: 1, sinc.result: 77}, start: 20us}
