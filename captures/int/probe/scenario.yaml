traffic:
  - int: {mode: none, size: 16, count: 2, interval: 100us}
  - int: {mode: none, size: 16, over: tcp, count: 2, interval: 100us, source_port: 50001, start: 50us}
