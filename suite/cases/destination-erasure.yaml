version: 1
id: destination-erasure
title: A stripe is encoded, and a chunk decoded
rules: [batch.value, sinc.lost]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - erasure: {stripes: 6, chunk: 37}
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 6, chunk: 37, start: 2 timeout}
