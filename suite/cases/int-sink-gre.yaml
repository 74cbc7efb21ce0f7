version: 1
id: int-sink-gre
title: A GRE tunnel is removed just if the source added it
rules: [int.sink-gre]
section: INT 2.1 §5.7.1
level: should
role: int-sink
scenario:
  traffic:
    - int: {over: gre, fields: {p4int.shim.g: [0, 1]}, count: 6, interval: 500us}
