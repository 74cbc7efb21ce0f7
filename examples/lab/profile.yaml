# A small device with a dialect of its own. Omitted keys keep their defaults.
name: acme
sinc:
  udp_port: 5000
  byte_order: little
  offset: {from: start, unit: 4}
  overflow: saturate
  timeout: 50ms
  operations:
    1: {op: sum, type: i32}
    2: {op: cas, type: u32}
    3: {op: fetch-add, type: u32}
limits: {elements: 64, sources: 32, carriers: [udp]}
