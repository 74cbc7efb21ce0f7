# The switch may drop them or forward them; the sound batches show that it still works.
version: 1
id: tunnel-nsh-ethernet-malformed
title: Malformed requests in NSH over Ethernet give no result
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  tunnel: nsh-ethernet
  traffic:
    - packet: {count: 2, fields: {sinc.offset: [100, max]}}
    - packet: {op: sum, data: 7}
    - packet: {fields: {sinc.sources: 0}}
    - reduce: {rounds: 6, start: 2 timeout}
