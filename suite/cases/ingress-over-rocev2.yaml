version: 1
id: ingress-over-rocev2
title: Requests over RoCEv2 are put into the tunnel
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8}
