version: 1
id: destination-sequencer
title: Tickets that the switch did not give are given in order
rules: [atomic.order]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - sequencer: {requests: 8}
