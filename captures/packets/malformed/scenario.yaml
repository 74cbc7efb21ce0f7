traffic:
  - reduce: {group: 1, sources: 2, elements: 2}
  - packet: {group: 2, truncate: 9, start: 10us}
  - packet: {group: 3, elements: 2, fields: {sinc.offset: 99}, start: 20us}
  - packet: {group: 4, type: i32, data: 6, start: 30us}
  - packet: {group: 5, op: unknown, data: 4, start: 40us}
