version: 1
id: int-source-every-item
title: A hop has the length of all that the instructions ask for
rules: [int.source, int.hop-length, int.stack]
section: INT 2.1 §5.8
level: must
role: int-source
setup:
  int: {instructions: 0xFF80}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
