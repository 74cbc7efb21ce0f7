version: 1
id: egress-mpls-foreign
title: Another label is left in its tunnel
rules: [sinc.unchanged]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: mpls
  traffic:
    - reduce: {rounds: 4}
    - packet: {count: 6, fields: {mpls.label: [62001, 0x1F230]}}
