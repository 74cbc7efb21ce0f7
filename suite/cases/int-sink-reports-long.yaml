version: 1
id: int-sink-reports-long
title: A stack beyond what Report Length can count is reported
rules: [report.length, report.missing]
section: Telemetry Report 2.0 §3.3
level: must
role: int-sink
scenario:
  traffic:
    - int: {bitmap: 0xFF80, hops: 20, remaining: 1, size: 200, count: 6, interval: 500us}
