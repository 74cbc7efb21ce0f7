version: 1
id: egress-geneve
title: Requests and results in Geneve are unwrapped
rules: [proxy.decap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: geneve
  traffic:
    - reduce: {rounds: 8, gap: 4, fields: {sinc.copy.done: [0, 1]}}
