version: 1
id: int-source-node-id
title: The first hop has the source's own ID
rules: [int.node-id]
section: INT 2.1 §4.1
level: must
role: int-source
setup:
  int: {}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
