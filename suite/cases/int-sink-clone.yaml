version: 1
id: int-sink-clone
title: A clone is not delivered
rules: [int.sink-discards]
section: INT 2.1 §5.8
level: must
role: int-sink
scenario:
  traffic:
    - int: {clone: true, count: 6, interval: 500us}
    - int: {mode: mx, clone: true, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {count: 1, interval: 500us, source_port: 50020, start: 2ms}
