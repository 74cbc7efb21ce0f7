version: 1
id: int-transit-intermediate
title: At the MTU, the node may report the stack and begin a new one
rules: [int.mtu, report.intermediate]
section: INT 2.1 §5.3
level: must
role: int-transit
setup:
  int: {mtu: 1500, reports: {intermediate: true}}
scenario:
  traffic:
    - int: {ip_length: 1500, hops: 4, count: 6, interval: 500us}
