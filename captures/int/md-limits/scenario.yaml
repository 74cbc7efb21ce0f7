traffic:
  - int: {remaining: 0, size: 16}
  - int: {ip_length: 290, source_port: 50001, start: 10us}
