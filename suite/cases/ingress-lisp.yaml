version: 1
id: ingress-lisp
title: Requests go in LISP, as the setup says
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
setup:
  tunnel: {kind: lisp, vni: 0xABCDEF}
scenario:
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 3, ip: 6}
