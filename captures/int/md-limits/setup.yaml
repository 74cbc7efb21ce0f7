int: {mtu: 300}
