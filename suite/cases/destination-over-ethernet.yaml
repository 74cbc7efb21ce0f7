version: 1
id: destination-over-ethernet
title: Requests straight over Ethernet are finished
rules: [batch.value, atomic.order]
section: "6"
level: profile
role: destination
scenario:
  carrier: ethernet
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, start: 2 timeout}
