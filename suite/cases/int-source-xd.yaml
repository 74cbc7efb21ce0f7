version: 1
id: int-source-xd
title: In XD, packets leave as they came, and each is reported
rules: [transit.unchanged, report.missing]
role: int-source
setup:
  int: {mode: xd}
scenario:
  traffic:
    - int: {mode: none, count: 6}
    - int: {mode: none, over: tcp, count: 6, source_port: 50010, start: 1ms}
