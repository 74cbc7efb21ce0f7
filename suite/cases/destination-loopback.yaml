version: 1
id: destination-loopback
title: With L=1 the destination answers the sources
rules: [sinc.loopback, batch.value, atomic.order]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
