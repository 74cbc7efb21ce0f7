int: {signal: probe}
