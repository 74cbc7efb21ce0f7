version: 1
id: destination-mixed
title: Results and unfinished batches come in one stream
rules: [batch.value, sinc.unchanged]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce: {rounds: 8, interval: 0.01 timeout}
    - packet: {sources: 4, source: 3, count: 8, interval: 0.04 timeout, fields: {sinc.done: 1}}
