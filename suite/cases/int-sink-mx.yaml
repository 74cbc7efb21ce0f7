version: 1
id: int-sink-mx
title: In MX, the header is removed and the packet is reported
rules: [int.sink-restores, report.missing]
section: INT 2.1 §5.9
level: must
role: int-sink
scenario:
  traffic:
    - int: {mode: mx, count: 6, interval: 500us}
    - int: {mode: mx, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {mode: mx, over: added-udp, count: 6, interval: 500us, source_port: 50020, start: 2ms}
