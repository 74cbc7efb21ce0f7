version: 1
id: int-transit-reserved-bits
title: Reserved bits that come in do not stop the push
rules: [int.push]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {fields: {p4int.reserved: 1}, count: 6, interval: 500us}
    - int: {fields: {p4int.shim.reserved: 1}, count: 6, interval: 500us, source_port: 50010, start: 1ms}
