version: 1
id: egress-padding
title: Padding behind the tunnel does not become data
rules: [proxy.decap]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
