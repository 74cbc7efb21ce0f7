version: 1
id: destination-over-rocev2
title: Requests over RoCEv2 are finished
rules: [batch.value, atomic.order]
section: "6"
level: profile
role: destination
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, start: 2 timeout}
