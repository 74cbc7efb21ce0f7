version: 1
id: int-transit-udp
title: The node pushes one hop on top, and keeps the rest
rules: [int.push, int.hop-count, int.unchanged, int.length, int.stack, int.checksum, int.lost]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {flows: 3, count: 6, interval: 500us}
    - int: {hops: 0, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {hops: 6, count: 6, interval: 500us, source_port: 50020, start: 2ms}
