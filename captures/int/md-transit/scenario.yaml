traffic:
  - int: {over: udp, size: 16, source_port: 50000, start: 0us}
  - int: {over: tcp, size: 16, source_port: 50001, start: 10us}
  - int: {over: added-udp, size: 16, source_port: 50002, start: 20us}
  - int: {over: gre, size: 16, source_port: 50003, start: 30us}
  - int: {over: vxlan-gpe, size: 16, source_port: 50004, start: 40us}
  - int: {over: geneve, size: 16, source_port: 50005, start: 50us}
