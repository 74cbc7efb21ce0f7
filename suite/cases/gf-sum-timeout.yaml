version: 1
id: gf-sum-timeout
title: An incomplete `gf-sum` is forwarded unscaled
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - erasure:
        task: read
        sources: [0, 1, 2, 3]
        stripes: 3
        chunk: 8
        interval: 0.3 timeout
        impair: {loss: {source: 3}}
