# Gradients that are longer than a packet, in jumbo frames over IPv6.
traffic:
  - reduce:
      group: 0x100
      sources: [11, 12, 13, 14]
      type: bf16
      rounds: 3
      elements: 100000
      mtu: 9000
      window: 4
      control: [start, end]
      rate: 100Gbps
      ip: 6
      vlan: 30
