version: 1
id: rs-encode-mismatch-parities
title: A chunk that asks for another number of parities does not count
rules: [sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - erasure:
        sources: 2
        stripes: 4
        chunk: 8
        interval: 0.4 timeout
        fields: {sinc.parities: [2, 3]}
