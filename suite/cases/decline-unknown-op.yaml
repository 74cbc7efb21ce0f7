version: 1
id: decline-unknown-op
title: An unknown operation is forwarded unchanged
rules: [sinc.unchanged, sinc.lost]
section: "6.1"
level: should
scenario:
  traffic:
    - packet: {op: unknown, data: 8, count: 4}
