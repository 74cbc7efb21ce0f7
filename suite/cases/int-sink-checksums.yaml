version: 1
id: int-sink-checksums
title: It restores a packet with a checksum complement, or with no checksum
rules: [int.sink-restores]
section: INT 2.1 §5.6
level: must
role: int-sink
scenario:
  traffic:
    - int: {bitmap: 0x8001, count: 6, interval: 500us}
    - int: {bitmap: 0x8001, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {fields: {udp.checksum: 0}, count: 6, interval: 500us, source_port: 50020, start: 2ms}
