version: 1
id: int-source-complement
title: With a checksum complement, the checksum is right either way
rules: [int.checksum, int.checksum-update]
section: INT 2.1 §5.6
level: must
role: int-source
setup:
  int: {signal: dscp, instructions: 0x8001}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
