version: 1
id: int-source-udp
title: UDP gets a well-formed MD header, with the first hop
rules: [int.source, int.type, int.version, int.length, int.stack, int.hop-length, int.npt, int.shim-reserved, int.reserved, int.checksum, int.hop-count, int.exceeded, int.unchanged, int.lost]
section: INT 2.1 §5.8
level: must
role: int-source
setup:
  int: {}
scenario:
  traffic:
    - int: {mode: none, flows: 3, count: 6, interval: 500us}
