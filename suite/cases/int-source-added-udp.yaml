version: 1
id: int-source-added-udp
title: "With `signal: udp`, UDP gets a second UDP header too"
rules: [int.source, int.npt, int.udp-header]
section: INT 2.1 §5.7.2
level: should
role: int-source
setup:
  int: {signal: udp}
scenario:
  traffic:
    - int: {mode: none, flows: 3, count: 6, interval: 500us}
    - int: {mode: none, ip: 6, count: 6, interval: 500us, source_port: 50010, start: 1ms}
