version: 1
id: int-transit-mx-instructions
title: A report has only the items that the packet asks for
rules: [report.instructions, report.md-length]
section: INT 2.1 §5.9
level: must
role: int-transit
scenario:
  traffic:
    - int: {mode: mx, bitmap: 0x8000, count: 2, interval: 500us}
    - int: {mode: mx, bitmap: 0x0C00, count: 2, interval: 500us, source_port: 50010, start: 1ms}
    - int: {mode: mx, bitmap: 0xFF80, count: 2, interval: 500us, source_port: 50020, start: 2ms}
