# What an INT transit node or sink gets from its neighbour: each carrier, each version, and the limits.
#
#   sinckit gen examples/int.yaml -o in.pcapng
#   sinckit switch --role int-transit --in in.pcapng -o out.pcapng
traffic:
  - int: {over: udp, flows: 2, count: 3}
  - int: {over: tcp, start: 10us}
  - int: {over: added-udp, ip: 6, start: 20us}
  - int: {over: gre, start: 30us}
  - int: {over: vxlan-gpe, start: 40us}
  - int: {over: geneve, start: 50us}
  - int: {mode: mx, start: 60us}
  - int: {version: 1.0, start: 70us}
  - int: {version: 0.5, start: 80us}
  - int: {clone: true, start: 90us}
  - int: {bitmap: 0xFF81, start: 100us}  # every item, and a checksum complement
  - int: {remaining: 0, start: 110us}    # no hop is left
  - int: {ip_length: 1484, start: 120us} # a hop of 16 bytes just fits an MTU of 1500
  - int: {ip_length: 1485, start: 130us} # and here it does not
  - int: {mode: none, start: 140us}      # for a source
