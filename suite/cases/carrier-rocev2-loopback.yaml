version: 1
id: carrier-rocev2-loopback
title: With L=1, results over RoCEv2 go back to their sources
rules: [sinc.loopback, batch.value, atomic.order]
section: "7"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
