version: 1
id: destination-over-ip
title: Requests straight over IP are finished
rules: [batch.value, atomic.order]
section: "6"
level: profile
role: destination
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, start: 2 timeout}
