version: 1
id: egress-nsh
title: Requests and results in NSH over VXLAN-GPE are unwrapped
rules: [proxy.decap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8, gap: 4, fields: {sinc.copy.done: [0, 1]}}
