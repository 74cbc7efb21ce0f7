version: 1
id: int-transit-mx
title: In MX, the packet leaves as it came, and is reported
rules: [int.unchanged, int.mx-length, report.missing, report.header, report.length, report.type, report.md-length, report.reserved, report.md-bits, report.inner, report.tracked]
section: INT 2.1 §5.9
level: must
role: int-transit
scenario:
  traffic:
    - int: {mode: mx, count: 6, interval: 500us}
    - int: {mode: mx, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {mode: mx, ip: 6, count: 6, interval: 500us, source_port: 50020, start: 2ms}
