# A device with three operations, which clamps its sums: it differs from the default in meaning too.
name: compact
sinc:
  udp_port: 6100
  byte_order: little
  offset: {from: end, unit: 4}
  overflow: saturate
  operations:
    0x0A: {op: sum, type: i32}
    0x0B: {op: fetch-add, type: u32}
    0x0C: {op: cas, type: u32}
limits: {elements: 128, sources: 16}
