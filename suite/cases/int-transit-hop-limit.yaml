version: 1
id: int-transit-hop-limit
title: With no hops left, the node sets E and pushes nothing
rules: [int.exceeded]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {remaining: 0, count: 6, interval: 500us}
    - int: {remaining: 0, fields: {p4int.e: 1}, count: 6, interval: 500us, source_port: 50010, start: 1ms}
