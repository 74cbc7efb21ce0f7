version: 1
id: int-transit-node-id
title: The hop has the node's own ID
rules: [int.node-id]
section: INT 2.1 §4.1
level: must
role: int-transit
scenario:
  traffic:
    - int: {bitmap: 0x8000, count: 6, interval: 500us}
