version: 1
id: int-source-domain
title: A domain's source-only words follow the first hop
rules: [int.source, int.stack]
section: INT 2.1 §5.8
level: must
role: int-source
setup:
  int: {domain: 0x5453, ds_instruction: 0x8000}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
