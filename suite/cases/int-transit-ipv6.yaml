version: 1
id: int-transit-ipv6
title: It pushes over IPv6
rules: [int.push, int.length, int.checksum]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {ip: 6, count: 6, interval: 500us}
    - int: {ip: 6, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {ip: 6, over: added-udp, count: 6, interval: 500us, source_port: 50020, start: 2ms}
