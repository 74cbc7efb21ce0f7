version: 1
id: batch-one-source
title: A batch of one source is complete at once
rules: [batch.value, sinc.executes]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {sources: 1, rounds: 12}
