version: 1
id: int-sink-v05
title: It restores version 0.5, whose tail goes too
rules: [int.sink-restores]
section: INT 0.5 §5.3.1
level: must
role: int-sink
scenario:
  traffic:
    - int: {version: 0.5, count: 6, interval: 500us}
    - int: {version: 0.5, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
