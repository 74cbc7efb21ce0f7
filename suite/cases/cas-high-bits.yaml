version: 1
id: cas-high-bits
title: A u64 cas compares all 64 bits
rules: [atomic.order]
section: "4"
level: must
scenario:
  traffic:
    - packet: {op: cas, type: u64, count: 16, expected: [0, 0x100000005, 6, 5], new: [5, 6, 7, 0]}
