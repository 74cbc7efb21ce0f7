version: 1
id: ingress-padding
title: Padding behind a request stays out of the tunnel
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 8, elements: 1, trailer: 26}
