version: 1
id: cas-u64
title: A u64 cas swaps only if the register is as expected
rules: [atomic.order, sinc.executes, sinc.header]
section: "4"
level: must
scenario:
  traffic:
    - packet:
        op: cas
        type: u64
        count: 24
        expected: [0, 0, 5, 7, max, max]
        new: [5, 6, max, 8, 0, 9]
