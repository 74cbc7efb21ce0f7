version: 1
id: rs-encode-one-chunk
title: One chunk gives one parity, or many
rules: [batch.value, sinc.lost]
level: profile
scenario:
  traffic:
    - erasure: {sources: 1, parities: 1, stripes: 8, chunk: 8}
    - erasure: {sources: 1, parities: 5, stripes: 8, chunk: 8, start: 2 timeout}
