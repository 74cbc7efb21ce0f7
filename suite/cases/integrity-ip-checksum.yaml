version: 1
id: integrity-ip-checksum
title: A request with a wrong IPv4 checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {ip.checksum: [auto, bad, auto]}}
