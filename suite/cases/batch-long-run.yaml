version: 1
id: batch-long-run
title: Slots are clean each time that they are used
rules: [batch.value, batch.once, sinc.spurious]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {rounds: 300, elements: 4}
