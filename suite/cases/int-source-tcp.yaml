version: 1
id: int-source-tcp
title: TCP gets a UDP header before its INT
rules: [int.source, int.npt, int.udp-header, int.unchanged]
section: INT 2.1 §5.7.2
level: should
role: int-source
setup:
  int: {}
scenario:
  traffic:
    - int: {mode: none, over: tcp, flows: 3, count: 6, interval: 500us}
