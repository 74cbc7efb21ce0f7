version: 1
id: int-sink-v1
title: It restores version 1.0, and drops its replicas
rules: [int.sink-restores, int.sink-discards]
section: INT 1.0 §4.7
level: must
role: int-sink
scenario:
  traffic:
    - int: {version: 1.0, count: 6, interval: 500us}
    - int: {version: 1.0, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {version: 1.0, clone: true, count: 6, interval: 500us, source_port: 50020, start: 2ms}
