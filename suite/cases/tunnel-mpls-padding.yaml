version: 1
id: tunnel-mpls-padding
title: Padding behind a packet under an MPLS label is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  tunnel: mpls
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
