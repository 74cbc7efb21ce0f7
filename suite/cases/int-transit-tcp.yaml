version: 1
id: int-transit-tcp
title: It pushes behind TCP, and behind a UDP header that the source added
rules: [int.push, int.checksum, int.unchanged]
section: INT 2.1 §5.7.2
level: must
role: int-transit
scenario:
  traffic:
    - int: {over: tcp, count: 6, interval: 500us}
    - int: {over: added-udp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {signal: dscp, count: 6, interval: 500us, source_port: 50020, start: 2ms}
