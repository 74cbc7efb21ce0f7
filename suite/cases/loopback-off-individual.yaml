version: 1
id: loopback-off-individual
title: With L=0 the result of a request goes to the destination
rules: [sinc.loopback]
section: "7"
level: should
scenario:
  traffic:
    - sequencer: {requests: 6, loopback: false}
