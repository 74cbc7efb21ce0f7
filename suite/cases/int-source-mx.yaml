version: 1
id: int-source-mx
title: In MX, the source adds a header without a stack, and reports
rules: [int.source, int.mx-length, report.missing, report.instructions, report.header, report.length, report.type, report.md-length, report.reserved, report.md-bits, report.inner, report.tracked]
section: INT 2.1 §5.9
level: must
role: int-source
setup:
  int: {mode: mx}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
