version: 1
id: int-sink-plain
title: Packets without INT leave as they came
rules: [transit.unchanged]
role: int-sink
scenario:
  traffic:
    - int: {mode: none, count: 6}
    - int: {mode: none, over: tcp, count: 6, source_port: 50010, start: 1ms}
    - int: {count: 1, source_port: 50020, start: 2ms}
