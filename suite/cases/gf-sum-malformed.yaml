# The switch may drop them or forward them; the sound batches show that it still works.
version: 1
id: gf-sum-malformed
title: Set bytes before the chunk, or an empty chunk, give no result
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {op: gf-sum, count: 3, fields: {sinc.zero: [1, 0x100, 0x10000]}}
    - packet: {op: gf-sum, data: {hex: "02 00 00 00"}}
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 8, chunk: 8, start: 2 timeout}
