# The switch may drop them or forward them; the sound batches show that it still works.
version: 1
id: carrier-rocev2-malformed
title: Malformed requests over RoCEv2 give no result
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - packet: {count: 2, fields: {sinc.offset: [100, max]}}
    - packet: {op: sum, data: 7}
    - packet: {fields: {sinc.sources: 0}}
    - packet: {truncate: 15}
    - reduce: {rounds: 6, start: 2 timeout}
