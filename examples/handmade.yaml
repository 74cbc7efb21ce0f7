# Packets that no well-behaved host sends.
traffic:
  - packet: {op: sum, sources: 2, values: {by_source: [[1, 2, 3], [10, 20, 30]]}}
  - packet:                       # every setting of the reserved bits
      start: 10us
      op: fetch-add
      count: 64
      fields:
        sinc.reserved: {increment: {start: 0}}
        ip.ttl: {random: {min: 2, max: 64}}
  - packet: {start: 100us, count: 4, fields: {udp.checksum: [auto, bad, offload, 0]}}
  - packet: {start: 200us, truncate: 9}
  - packet: {start: 300us, op: unknown, data: {hex: "de ad be ef"}}
  - packet: {start: 400us, payload: 32}
