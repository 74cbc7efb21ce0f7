version: 1
id: int-source-ipv6
title: UDP and TCP get INT over IPv6
rules: [int.source, int.length, int.checksum, int.udp-header]
section: INT 2.1 §5.7.2
level: must
role: int-source
setup:
  int: {}
scenario:
  traffic:
    - int: {mode: none, ip: 6, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, ip: 6, count: 6, interval: 500us, source_port: 50010, start: 1ms}
