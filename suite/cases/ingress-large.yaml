version: 1
id: ingress-large
title: A request that fills the MTU once it is in the tunnel stays whole
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 2, mtu: 1400}
