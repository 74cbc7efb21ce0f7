version: 1
id: int-sink-tcp
title: It restores TCP, and removes a UDP header that the source added
rules: [int.sink-restores]
section: INT 2.1 §5.7.2
level: must
role: int-sink
scenario:
  traffic:
    - int: {over: tcp, count: 6, interval: 500us}
    - int: {over: added-udp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {signal: dscp, count: 6, interval: 500us, source_port: 50020, start: 2ms}
