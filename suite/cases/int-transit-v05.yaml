version: 1
id: int-transit-v05
title: It pushes and counts in version 0.5, up to the hop limit
rules: [int.push, int.v05-counts]
section: INT 0.5 §5.3.4
level: must
role: int-transit
scenario:
  traffic:
    - int: {version: 0.5, count: 6, interval: 500us}
    - int: {version: 0.5, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {version: 0.5, remaining: 0, count: 6, interval: 500us, source_port: 50020, start: 2ms}
