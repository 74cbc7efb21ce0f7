version: 1
id: fetch-add-wrap-u64
title: A u64 register carries and wraps
rules: [atomic.order]
section: "4"
level: profile
scenario:
  traffic:
    - packet: {op: fetch-add, type: u64, count: 18, addend: [0xFFFFFFFF, 1, max, max, 0, 2]}
    - packet: {op: fetch-add, type: u64, count: 12, key: 1, addend: random}
