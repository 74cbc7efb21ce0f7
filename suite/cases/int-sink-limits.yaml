version: 1
id: int-sink-limits
title: It restores packets that met the hop limit or the MTU
rules: [int.sink-restores]
section: INT 2.1 §5.2.3
level: must
role: int-sink
scenario:
  traffic:
    - int: {remaining: 0, fields: {p4int.e: 1}, count: 6, interval: 500us}
    - int: {ip_length: 1500, fields: {p4int.m: 1}, count: 6, interval: 500us, source_port: 50010, start: 1ms}
