version: 1
id: fetch-add-wrap-u32
title: A u32 register carries and wraps
rules: [atomic.order]
section: "4"
level: profile
scenario:
  traffic:
    - packet: {op: fetch-add, type: u32, count: 18, addend: [0xFFFF, 1, max, max, 0, 2]}
    - packet: {op: fetch-add, type: u32, count: 12, key: 1, addend: random}
