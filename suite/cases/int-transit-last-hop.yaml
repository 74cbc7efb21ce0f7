version: 1
id: int-transit-last-hop
title: The push that uses the last hop sets no E
rules: [int.exceeded, int.hop-count]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {remaining: 1, count: 6, interval: 500us}
