version: 1
id: batch-300-sources
title: A batch of 300 sources, more than a byte counts
rules: [batch.value, batch.complete]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {sources: 300, rounds: 2, elements: 2}
