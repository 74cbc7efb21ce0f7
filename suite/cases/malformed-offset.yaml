# The switch may drop it or forward it; the sound batches show that it still works.
version: 1
id: malformed-offset
title: A Data Offset past the end gives no result and upsets no other
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {count: 2, fields: {sinc.offset: [100, max]}}
    - reduce: {rounds: 6, start: 2 timeout}
