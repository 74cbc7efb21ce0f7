version: 1
id: gf-sum-bytes
title: Every byte from 0 to 255 is multiplied
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure:
        task: read
        sources: [0, 1, 2, 3]
        stripes: 4
        chunk: 256
        values: {by_source: [0, {increment: {}}, 255, 128]}
