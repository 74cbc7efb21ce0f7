version: 1
id: ingress-mpls
title: Requests go under an MPLS label, as the setup says
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
setup:
  tunnel: {kind: mpls, labels: [100]}
scenario:
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 3, ip: 6}
