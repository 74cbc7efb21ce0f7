version: 1
id: int-source-one-hop
title: With a limit of one hop, the source uses it and sets no E
rules: [int.hop-count, int.exceeded]
section: INT 2.1 §5.8
level: must
role: int-source
setup:
  int: {hops: 1}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
