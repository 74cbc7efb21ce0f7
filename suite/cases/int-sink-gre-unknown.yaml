version: 1
id: int-sink-gre-unknown
title: A packet whose GRE shim names no EtherType is discarded
rules: [int.gre-protocol]
section: INT 2.1 §5.7.1
level: should
role: int-sink
scenario:
  traffic:
    - int: {over: gre, fields: {p4int.shim.next_proto: 4}, count: 6, interval: 500us}
    - int: {over: gre, count: 6, interval: 500us, source_port: 50010, start: 1ms}
