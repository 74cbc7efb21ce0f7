version: 1
id: int-sink-reports
title: Each stack is reported, in a well-formed report
rules: [report.missing, report.header, report.length, report.type, report.reserved, report.inner, report.tracked]
section: Telemetry Report 2.0 §3.3
level: must
role: int-sink
scenario:
  traffic:
    - int: {count: 6, interval: 500us}
    - int: {over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
    - int: {ip: 6, count: 6, interval: 500us, source_port: 50020, start: 2ms}
    - int: {size: 1000, count: 6, interval: 500us, source_port: 50030, start: 3ms}
