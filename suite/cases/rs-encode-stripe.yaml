version: 1
id: rs-encode-stripe
title: Six chunks of 1 KiB give three parities
rules: [batch.value, sinc.lost]
level: profile
scenario:
  traffic:
    - erasure: {sources: 6, parities: 3, stripes: 8}
