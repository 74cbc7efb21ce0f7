version: 1
id: int-sink-reports-ipv6
title: Reports reach a collector over IPv6
rules: [report.missing, report.checksum]
role: int-sink
setup:
  int: {reports: {collector: "2001:db8::200", source: "2001:db8::1"}}
scenario:
  traffic:
    - int: {count: 6, interval: 500us}
    - int: {ip: 6, count: 6, interval: 500us, source_port: 50010, start: 1ms}
