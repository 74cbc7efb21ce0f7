version: 1
id: int-source-mtu
title: Near the MTU, the source leaves out its hop and sets M, or adds nothing
rules: [int.mtu, int.fragment]
section: INT 2.1 §5.3
level: must
role: int-source
setup:
  int: {mtu: 1500}
scenario:
  traffic:
    # The shim and the header have 16 bytes, and so has a hop.
    - int: {mode: none, ip_length: 1468, count: 2, interval: 500us}
    - int: {mode: none, ip_length: 1469, count: 2, interval: 500us, source_port: 50010, start: 1ms}
    - int: {mode: none, ip_length: 1484, count: 2, interval: 500us, source_port: 50020, start: 2ms}
    - int: {mode: none, ip_length: 1485, count: 2, interval: 500us, source_port: 50030, start: 3ms}
    - int: {mode: none, ip_length: 1500, count: 2, interval: 500us, source_port: 50040, start: 4ms}
