version: 1
id: destination-malformed
title: Malformed and unknown requests give the application nothing
rules: [sinc.spurious, batch.value]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - packet: {count: 2, fields: {sinc.offset: [100, max]}}
    - packet: {op: unknown, data: 8}
    - reduce: {rounds: 6, start: 2 timeout}
