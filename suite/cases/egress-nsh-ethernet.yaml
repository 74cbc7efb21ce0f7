version: 1
id: egress-nsh-ethernet
title: Requests and results in NSH over Ethernet are unwrapped
rules: [proxy.decap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh-ethernet
  traffic:
    - reduce: {rounds: 8, gap: 4, fields: {sinc.copy.done: [0, 1]}}
