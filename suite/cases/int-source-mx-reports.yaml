version: 1
id: int-source-mx-reports
title: The source's reports are numbered, and name their sender
rules: [report.sequence, report.ip-id, report.checksum, report.node-id, report.intermediate]
section: Telemetry Report 2.0 §3.2
level: should
role: int-source
setup:
  int: {mode: mx}
scenario:
  traffic:
    - int: {mode: none, flows: 4, count: 6, interval: 500us}
