version: 1
id: rs-encode-any-order
title: A chunk is placed by its index, not by its source or its arrival
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure: {sources: [3, 0, 2, 1], stripes: 16, chunk: 8, impair: {reorder: 60%}}
