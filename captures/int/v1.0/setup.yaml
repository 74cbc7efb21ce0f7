int: {version: 1.0, signal: dscp}
