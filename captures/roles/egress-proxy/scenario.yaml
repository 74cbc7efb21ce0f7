traffic:
  - packet: {tunnel: nsh, count: 3, elements: 2, fields: {sinc.copy.done: 1}}
