version: 1
id: int-source-bad-checksum
title: A damaged packet does not leave looking sound
rules: [int.bad-checksum]
section: INT 2.1 §5.6
level: should
role: int-source
setup:
  int: {}
scenario:
  traffic:
    - int: {mode: none, fields: {udp.checksum: [auto, bad]}, count: 6, interval: 500us}
