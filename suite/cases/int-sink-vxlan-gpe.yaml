version: 1
id: int-sink-vxlan-gpe
title: It takes INT out of VXLAN-GPE
rules: [int.sink-restores]
section: INT 2.1 §5.7.3
level: must
role: int-sink
scenario:
  traffic:
    - int: {over: vxlan-gpe, count: 6, interval: 500us}
