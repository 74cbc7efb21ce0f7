version: 1
id: rs-encode-most-parities
title: Two chunks give 254 parities
rules: [batch.value, sinc.lost]
level: profile
scenario:
  traffic:
    - erasure: {sources: 2, parities: 254, stripes: 3, chunk: 8, interval: 0.3 timeout}
