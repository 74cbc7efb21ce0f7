version: 1
id: int-sink-reports-numbered
title: The sink's reports are numbered, and name their sender
rules: [report.sequence, report.ip-id, report.checksum, report.node-id, report.intermediate]
section: Telemetry Report 2.0 §3.2
level: should
role: int-sink
scenario:
  traffic:
    - int: {flows: 4, count: 6, interval: 500us}
