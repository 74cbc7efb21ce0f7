version: 1
id: ingress-nsh-ethernet
title: Requests go in NSH over Ethernet, as the setup says
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
setup:
  tunnel: {kind: nsh-ethernet}
scenario:
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 3, ip: 6}
