version: 1
id: ingress-ipv6
title: Requests over IPv6 are put into the tunnel
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {rounds: 8, ip: 6}
