version: 1
id: carrier-ip-checksum
title: A request straight over IP with a wrong IP checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  carrier: ip
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {ip.checksum: [auto, bad, auto]}}
