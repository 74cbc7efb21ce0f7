version: 1
id: int-transit-clone
title: A clone gets a hop like any other packet
rules: [int.push, int.unchanged]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {clone: true, count: 6, interval: 500us}
