version: 1
id: loopback-on-individual
title: With L=1 the result goes back to its source
rules: [sinc.loopback, atomic.order]
section: "7"
level: should
scenario:
  traffic:
    - sequencer: {requests: 6, loopback: true}
