version: 1
id: int-sink-plain
title: Packets without INT leave as they came
rules: [transit.unchanged]
role: int-sink
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {count: 1, interval: 500us, source_port: 50020, start: 2ms}
