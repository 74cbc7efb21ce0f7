version: 1
id: integrity-udp-checksum
title: A request with a wrong UDP checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: must
scenario:
  carrier: udp
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {udp.checksum: [auto, bad, auto]}}
