version: 1
id: int-transit-v1
title: It pushes in version 1.0, up to the hop limit
rules: [int.push, int.hop-count, int.exceeded]
section: INT 1.0 §4.7
level: must
role: int-transit
scenario:
  traffic:
    - int: {version: 1.0, count: 6, interval: 500us}
    - int: {version: 1.0, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {version: 1.0, remaining: 0, count: 6, interval: 500us, source_port: 50020, start: 2ms}
