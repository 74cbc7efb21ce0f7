version: 1
id: rs-encode-most-chunks
title: 255 chunks give one parity
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure: {sources: 255, parities: 1, stripes: 2, chunk: 8}
