version: 1
id: limit-batches
title: As many open batches as the limit allows
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {sources: 2, rounds: 4096, elements: 1, window: limit}
