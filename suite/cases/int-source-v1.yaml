version: 1
id: int-source-v1
title: A source of version 1.0 zeroes the reserved bits and C
rules: [int.source, int.v1-reserved]
section: INT 1.0 §4.7
level: must
role: int-source
setup:
  int: {version: 1.0, signal: dscp}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
