version: 1
id: ingress-nsh
title: Requests go in NSH over VXLAN-GPE, as the setup says
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
setup:
  tunnel: {kind: nsh, vni: 0xABCDEF}
scenario:
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 3, ip: 6}
