version: 1
id: int-sink-mx-domain
title: Source-inserted metadata is removed, and is reported as the bits say
rules: [int.sink-restores, report.source-data]
section: INT 2.1 §5.9
level: should
role: int-sink
scenario:
  traffic:
    - int: {mode: mx, domain: 0x5453, ds_instruction: 0x8000, count: 6}
