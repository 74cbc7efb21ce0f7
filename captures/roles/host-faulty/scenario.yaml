traffic:
  - packet: {count: 2, elements: 2, fields: {sinc.done: [1, 0], sinc.reserved: [0, 1]}}
