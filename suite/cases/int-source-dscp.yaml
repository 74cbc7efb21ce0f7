version: 1
id: int-source-dscp
title: "With `signal: dscp`, INT follows the TCP or UDP header"
rules: [int.source, int.npt, int.checksum, int.one-signal]
section: INT 2.1 §5.7.2
level: must
role: int-source
setup:
  int: {signal: dscp}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {mode: none, over: tcp, ip: 6, count: 6, interval: 500us, source_port: 50020, start: 2ms}
