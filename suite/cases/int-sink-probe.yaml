version: 1
id: int-sink-probe
title: It removes a probe marker too
rules: [int.sink-restores]
section: INT 2.1 §5.7.2
level: must
role: int-sink
scenario:
  traffic:
    - int: {signal: probe, count: 6, interval: 500us}
    - int: {over: tcp, signal: probe, count: 6, interval: 500us, source_port: 50010, start: 1ms}
