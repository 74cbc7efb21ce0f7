version: 1
id: malformed-operands
title: A request with too few or too many operand bytes has no effect
rules: [sinc.spurious, atomic.order]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {op: fetch-add, data: {hex: "00000000 01010101"}}
    - packet: {op: fetch-add, data: {hex: "00000000 01010101 01010101 01010101 01010101 01"}}
    - sequencer: {requests: 6, start: 2 timeout}
