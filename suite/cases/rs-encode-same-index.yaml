version: 1
id: rs-encode-same-index
title: A chunk with another source's index does not count
rules: [sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - erasure: {sources: 2, stripes: 4, chunk: 8, interval: 0.4 timeout, fields: {sinc.index: 1}}
