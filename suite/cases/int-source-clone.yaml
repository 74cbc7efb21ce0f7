version: 1
id: int-source-clone
title: A clone carries the INT and the D flag, and the packet goes on as it came
rules: [int.source]
role: int-source
setup:
  int: {clone: true}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
