version: 1
id: int-transit-bad-checksum
title: A damaged packet does not leave looking sound
rules: [int.bad-checksum]
section: INT 2.1 §5.6
level: should
role: int-transit
scenario:
  traffic:
    - int: {fields: {udp.checksum: [auto, bad]}, count: 6, interval: 500us}
    - int: {over: tcp, fields: {tcp.checksum: [auto, bad]}, count: 6, interval: 500us, source_port: 50010, start: 1ms}
