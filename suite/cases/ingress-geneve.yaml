version: 1
id: ingress-geneve
title: Requests go in Geneve, as the setup says
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
setup:
  tunnel: {kind: geneve, vni: 0xABCDEF}
scenario:
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 3, ip: 6}
