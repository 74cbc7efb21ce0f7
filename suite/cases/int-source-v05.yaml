version: 1
id: int-source-v05
title: A source of version 0.5 writes the counts and the tail
rules: [int.source, int.v05-counts, int.v05-tail]
section: INT 0.5 §5.3
level: must
role: int-source
setup:
  int: {version: 0.5, signal: dscp}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
