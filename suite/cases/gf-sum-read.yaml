version: 1
id: gf-sum-read
title: The chunks that survive are summed into one that is lost
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure: {task: read, sources: [0, 1, 2, 3], stripes: 8, lost: [0, 2]}
