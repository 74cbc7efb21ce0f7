version: 1
id: rs-encode-repeat
title: A chunk that comes again, before or after the parities, changes none
rules: [batch.value, batch.once]
section: "6.2"
level: profile
scenario:
  traffic:
    - erasure:
        sources: 3
        stripes: 8
        chunk: 8
        interval: 0.1 timeout
        impair: {duplicate: [{source: 0}, {source: 2, delay: 0.05 timeout}]}
