version: 1
id: batch-many-sources
title: A batch of 40 sources, or as many as the limit allows
rules: [batch.value, batch.complete]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {sources: {up_to: 40}, rounds: 4}
