version: 1
id: int-transit-mx-reports
title: The node's reports are numbered, and name their sender
rules: [report.sequence, report.ip-id, report.checksum, report.node-id, report.intermediate]
section: Telemetry Report 2.0 §3.2
level: should
role: int-transit
scenario:
  traffic:
    - int: {mode: mx, flows: 4, count: 6, interval: 500us}
