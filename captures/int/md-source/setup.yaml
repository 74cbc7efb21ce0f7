int: {mode: md}
