version: 1
id: tunnel-mpls-stack
title: SINC is found under other labels
rules: [batch.value, sinc.loopback]
section: "5"
level: profile
scenario:
  tunnel: {kind: mpls, labels: [100, 1048575]}
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
