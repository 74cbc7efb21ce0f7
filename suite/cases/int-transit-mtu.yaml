version: 1
id: int-transit-mtu
title: A hop that just fits is pushed, and one that does not is not fragmented for
rules: [int.mtu, int.fragment]
section: INT 2.1 §5.3
level: must
role: int-transit
setup:
  int: {mtu: 1500}
scenario:
  traffic:
    - int: {ip_length: 1484, count: 2, interval: 500us}
    - int: {ip_length: 1485, count: 2, interval: 500us, source_port: 50010, start: 1ms}
    - int: {ip_length: 1500, count: 2, interval: 500us, source_port: 50020, start: 2ms}
