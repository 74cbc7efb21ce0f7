version: 1
id: int-source-mx-domain
title: Source-inserted metadata is in the packet, and is reported as the bits say
rules: [int.mx-length, report.source-data]
section: INT 2.1 §5.9
level: should
role: int-source
setup:
  int: {mode: mx, domain: 0x5453, ds_instruction: 0x8000}
scenario:
  traffic:
    - int: {mode: none, count: 6, interval: 500us}
