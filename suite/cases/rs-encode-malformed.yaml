# The switch may drop them or forward them; the sound batches show that it still works.
version: 1
id: rs-encode-malformed
title: No parity, over 256 chunks, an index of k, or set bytes give no result
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {op: rs-encode, fields: {sinc.parities: 0}}
    - packet: {op: rs-encode, sources: 2, fields: {sinc.parities: 255}}
    - packet: {op: rs-encode, count: 2, fields: {sinc.index: [1, 255]}}
    - packet: {op: rs-encode, count: 2, fields: {sinc.zero: [1, 0x100]}}
    - packet: {op: rs-encode, data: {hex: "01 00 00 00"}}
    - erasure: {stripes: 8, chunk: 8, start: 2 timeout}
