version: 1
id: ingress-over-ethernet
title: The `ethernet` carrier is not tunnelled
rules: [proxy.encap, sinc.unchanged]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 8}
    - reduce: {carrier: ethernet, rounds: 4}
