version: 1
id: tunnel-geneve-ethernet-loopback
title: With L=1, results in Geneve with an inner Ethernet frame go back to their sources
rules: [sinc.loopback, batch.value, atomic.order]
section: "7"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
