# The switch may drop them or forward them; the sound batches show that it still works.
version: 1
id: carrier-ip-malformed
title: Malformed requests straight over IP give no result
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  carrier: ip
  traffic:
    - packet: {count: 2, fields: {sinc.offset: [100, max]}}
    - packet: {op: sum, data: 7}
    - packet: {fields: {sinc.sources: 0}}
    - packet: {truncate: 15}
    - reduce: {rounds: 6, start: 2 timeout}
