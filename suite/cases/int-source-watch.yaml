version: 1
id: int-source-watch
title: Only the flows on the watch list get INT
rules: [int.source, transit.unchanged]
role: int-source
setup:
  int: {watch: [{protocol: 17, src_port: 50001}]}
scenario:
  traffic:
    - int: {mode: none, source_port: 50000, flows: 4, count: 6, interval: 500us}
    - int: {mode: none, over: tcp, count: 6, interval: 500us, source_port: 50010, start: 1ms}
