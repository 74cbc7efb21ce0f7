version: 1
id: int-transit-geneve
title: It pushes into the one Geneve option
rules: [int.push, int.geneve]
section: INT 2.1 §5.7.4
level: must
role: int-transit
scenario:
  traffic:
    - int: {over: geneve, count: 6, interval: 500us}
    - int: {over: geneve, hops: 6, count: 6, interval: 500us, source_port: 50010, start: 1ms}
