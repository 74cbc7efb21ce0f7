version: 1
id: ingress-vlan
title: A request behind a VLAN tag is put into the tunnel
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 8, vlan: 100}
