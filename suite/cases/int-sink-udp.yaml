version: 1
id: int-sink-udp
title: The sink removes INT, and restores the port, the lengths and the checksum
rules: [int.sink-restores, int.lost]
section: INT 2.1 §5.2.3
level: must
role: int-sink
scenario:
  traffic:
    - int: {flows: 3, count: 6, interval: 500us}
    - int: {hops: 0, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {hops: 7, bitmap: 0xFF80, count: 6, interval: 500us, source_port: 50020, start: 2ms}
