traffic:
  - packet: {group: 1, op: cas, type: u32, count: 4, interval: 5us, start: 0us, expected: [0, 0, 7, 0], new: [7, 8, 0, 1]}
  - packet: {group: 2, op: cas, type: u64, count: 4, interval: 5us, start: 20us, expected: [0, 0, 7, 0], new: [7, 8, 0, 1]}
