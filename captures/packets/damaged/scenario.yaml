traffic:
  - packet: {op: fetch-add, count: 4, interval: 5us, fields: {udp.checksum: [auto, bad, offload, 0]}}
