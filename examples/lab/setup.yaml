# The groups that the switch was configured for; it forwards all others.
name: bench
groups:
  7: {sources: [0, 1, 2, 3]}
  8:
    registers:
      - {key: 0, type: u32, value: 1000}
  9: {sources: [0, 1, 2, 3]}
