version: 1
id: batch-window
title: Many batches of one group are open at once
rules: [batch.value, batch.complete]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {rounds: 128, elements: 4, window: {up_to: 64}}
