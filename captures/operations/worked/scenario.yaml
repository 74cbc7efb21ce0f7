traffic:
  - reduce: {group: 7, sources: 2, seq: 5, op: sum, type: i32, values: {by_source: [[1, -2, 2147483647], [10, 20, 1]]}}
  - reduce: {group: 8, sources: 2, op: sum, type: f16, values: {by_source: [[1.5, 2048, 2048], [0.25, 1, 3]]}, start: 10us}
  - reduce: {group: 9, sources: 2, op: min, type: i32, values: {by_source: [[-1, 5], [1, 3]]}, start: 20us}
  - sequencer: {group: 10, sources: 2, type: u32, key: 3, addend: 5, loopback: true, start: 30us}
  - packet: {group: 11, op: cas, type: u32, count: 2, key: 4, expected: 0, new: [9, 8], start: 40us}
  - erasure:
      group: 12
      sources: 4
      parities: 3
      chunk: 4
      start: 50us
      values:
        by_source: [[1, 2, 3, 4], [0x10, 0x20, 0x30, 0x40], [0xDE, 0xAD, 0xBE, 0xEF], [0xFF, 0, 0x80, 0x7F]]
