version: 1
id: int-sink-instructions
title: A report has only the items that the packet asks for
rules: [report.instructions, report.md-length]
section: INT 2.1 §5.8
level: must
role: int-sink
scenario:
  traffic:
    - int: {bitmap: 0x8000, count: 2, interval: 500us}
    - int: {bitmap: 0x0C00, count: 2, interval: 500us, source_port: 50010, start: 1ms}
    - int: {bitmap: 0xFF81, count: 2, interval: 500us, source_port: 50020, start: 2ms}
    # In MD a sink may put its hop on the stack, and report no items.
    - int: {mode: mx, bitmap: 0x0C00, count: 2, interval: 500us, source_port: 50030, start: 3ms}
