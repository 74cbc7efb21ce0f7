version: 1
id: fetch-add-keys
title: Each key has a register of its own, whichever bits differ
rules: [atomic.order]
section: "6.1"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 36, key: [0, 1, 0x100, 0x10000, 0x80000000, max]}
