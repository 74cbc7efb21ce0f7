version: 1
id: batch-slow-source
title: A batch waits for a source that is late, but in time
rules: [batch.value, batch.complete, sinc.fallback]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {sources: 2, rounds: 6, interval: 0.8 timeout}
