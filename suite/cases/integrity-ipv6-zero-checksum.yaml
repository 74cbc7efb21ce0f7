version: 1
id: integrity-ipv6-zero-checksum
title: Over IPv6 a zero UDP checksum is a wrong one
rules: [sinc.integrity, atomic.order]
section: "5"
level: must
scenario:
  carrier: udp
  tunnel: none
  traffic:
    - packet: {op: fetch-add, count: 24, ip: 6, fields: {udp.checksum: [auto, 0, auto]}}
