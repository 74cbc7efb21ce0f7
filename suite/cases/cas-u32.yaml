version: 1
id: cas-u32
title: A u32 cas swaps only if the register is as expected
rules: [atomic.order, sinc.executes, sinc.header]
section: "4"
level: must
scenario:
  traffic:
    - packet:
        op: cas
        type: u32
        count: 24
        expected: [0, 0, 5, 7, max, max]
        new: [5, 6, max, 8, 0, 9]
