version: 1
id: int-transit-vxlan-gpe
title: It pushes in VXLAN-GPE
rules: [int.push, int.gpe]
section: INT 2.1 §5.7.3
level: must
role: int-transit
scenario:
  traffic:
    - int: {over: vxlan-gpe, count: 6, interval: 500us}
