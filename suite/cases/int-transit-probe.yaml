version: 1
id: int-transit-probe
title: It finds INT behind a probe marker
rules: [int.push]
section: INT 2.1 §5.7.2
level: must
role: int-transit
scenario:
  traffic:
    - int: {signal: probe, count: 6, interval: 500us}
    - int: {over: tcp, signal: probe, count: 6, interval: 500us, source_port: 50010, start: 1ms}
