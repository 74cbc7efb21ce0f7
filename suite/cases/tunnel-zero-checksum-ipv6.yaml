version: 1
id: tunnel-zero-checksum-ipv6
title: Between IPv6 proxies a zero UDP checksum is a wrong one
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: {kind: geneve, ingress: "2001:db8::3", egress: "2001:db8::4"}
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {udp.checksum: [auto, 0, auto]}}
