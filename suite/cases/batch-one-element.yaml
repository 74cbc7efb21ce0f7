version: 1
id: batch-one-element
title: The shortest vector
rules: [batch.value]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {rounds: 12, elements: 1}
