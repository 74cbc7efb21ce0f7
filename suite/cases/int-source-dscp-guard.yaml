version: 1
id: int-source-dscp-guard
title: A packet that gets no INT does not enter the domain with INT's DSCP
rules: [int.signal]
section: INT 2.1 §5.7.2
level: must
role: int-source
setup:
  int: {signal: dscp, watch: [protocol: 6]}
scenario:
  traffic:
    # Every DSCP, so that the profile's is among them.
    - int: {mode: none, count: 64, fields: {ip.dsfield.dscp: {increment: {count: 48}}}, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
