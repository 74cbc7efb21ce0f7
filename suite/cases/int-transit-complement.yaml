version: 1
id: int-transit-complement
title: With a checksum complement, the checksum is right either way
rules: [int.checksum, int.checksum-update]
section: INT 2.1 §5.6
level: must
role: int-transit
scenario:
  traffic:
    - int: {bitmap: 0x8001, count: 6, interval: 500us}
    - int: {bitmap: 0x8001, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
