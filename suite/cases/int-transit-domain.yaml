version: 1
id: int-transit-domain
title: A domain's source-only words stay at the bottom
rules: [int.unchanged]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - int: {domain: 0x5453, ds_instruction: 0x8000, count: 6, interval: 500us}
