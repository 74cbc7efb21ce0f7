version: 1
id: int-source-probe
title: "With `signal: probe`, a marker goes before the shim"
rules: [int.source, int.one-signal, int.checksum]
section: INT 2.1 §5.7.2
level: must
role: int-source
setup:
  int: {signal: probe}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
