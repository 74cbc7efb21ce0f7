traffic:
  - sequencer: {sources: 2, requests: 6}
