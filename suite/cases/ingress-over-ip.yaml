version: 1
id: ingress-over-ip
title: Requests straight over IP are put into the tunnel
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
