version: 1
id: egress-mpls
title: Requests and results under an MPLS label are unwrapped
rules: [proxy.decap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: mpls
  traffic:
    - reduce: {rounds: 8, gap: 4, fields: {sinc.copy.done: [0, 1]}}
