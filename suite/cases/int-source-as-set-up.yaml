version: 1
id: int-source-as-set-up
title: The source does what the lab's own setup says
rules: [int.source]
role: int-source
scenario:
  traffic:
    - int: {mode: none, flows: 4, count: 25, interval: 500us}
    - int: {mode: none, over: tcp, flows: 4, count: 25, interval: 500us, source_port: 50010, start: 1ms}
