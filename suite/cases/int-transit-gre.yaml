version: 1
id: int-transit-gre
title: It pushes in GRE
rules: [int.push, int.gre-protocol]
section: INT 2.1 §5.7.1
level: must
role: int-transit
scenario:
  traffic:
    - int: {over: gre, count: 6, interval: 500us}
