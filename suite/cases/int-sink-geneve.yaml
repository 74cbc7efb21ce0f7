version: 1
id: int-sink-geneve
title: It takes the INT option out of Geneve
rules: [int.sink-restores]
section: INT 2.1 §5.7.4
level: must
role: int-sink
scenario:
  traffic:
    - int: {over: geneve, count: 6, interval: 500us}
