version: 1
id: ingress-outer-ipv6
title: Requests go into a tunnel between IPv6 proxies
rules: [proxy.encap, sinc.checksum]
section: "5"
level: profile
role: ingress-proxy
setup:
  tunnel: {kind: geneve, ingress: "2001:db8::3", egress: "2001:db8::4"}
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 8}
