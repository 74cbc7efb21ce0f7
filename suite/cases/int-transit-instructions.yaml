version: 1
id: int-transit-instructions
title: A hop has just the items that the packet asks for
rules: [int.push, int.hop-length]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {bitmap: 0x8000, count: 2, interval: 500us}
    - int: {bitmap: 0x0C00, count: 2, interval: 500us, source_port: 50010, start: 1ms}
    - int: {bitmap: 0x5380, count: 2, interval: 500us, source_port: 50020, start: 2ms}
    - int: {bitmap: 0xFF80, count: 2, interval: 500us, source_port: 50030, start: 3ms}
