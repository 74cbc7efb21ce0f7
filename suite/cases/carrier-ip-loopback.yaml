version: 1
id: carrier-ip-loopback
title: With L=1, results straight over IP go back to their sources
rules: [sinc.loopback, batch.value, atomic.order]
section: "7"
level: profile
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
