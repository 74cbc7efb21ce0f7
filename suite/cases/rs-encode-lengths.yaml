version: 1
id: rs-encode-lengths
title: A chunk may have any length
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure: {stripes: 3, chunk: 1}
    - erasure: {stripes: 3, chunk: 15, start: 0.5 timeout}
    - erasure: {stripes: 3, chunk: 33, start: 1 timeout}
    - erasure: {stripes: 3, chunk: 65, start: 1.5 timeout}
