version: 1
id: batch-full-frame
title: A tensor in packets of 1500 bytes, and a shorter last one
rules: [batch.value]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce: {rounds: 2, elements: 800}
