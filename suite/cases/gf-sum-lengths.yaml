version: 1
id: gf-sum-lengths
title: A chunk may have any length
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 3, chunk: 1}
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 3, chunk: 15, start: 0.5 timeout}
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 3, chunk: 33, start: 1 timeout}
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 3, chunk: 65, start: 1.5 timeout}
