version: 1
id: egress-geneve-ethernet
title: Requests and results in Geneve with an inner Ethernet frame are unwrapped
rules: [proxy.decap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {rounds: 8, gap: 4, fields: {sinc.copy.done: [0, 1]}}
