version: 1
id: int-transit-reserved-instruction
title: A reserved instruction gets all ones, or nothing is pushed
rules: [int.unchanged]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {bitmap: 0x8040, count: 6, interval: 500us}
