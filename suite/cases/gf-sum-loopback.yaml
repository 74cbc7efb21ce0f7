version: 1
id: gf-sum-loopback
title: With L=1 every helper gets the rebuilt chunk
rules: [batch.value, sinc.loopback]
level: profile
scenario:
  traffic:
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 8, chunk: 64, loopback: true}
