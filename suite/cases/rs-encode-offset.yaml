version: 1
id: rs-encode-offset
title: The parameters lie behind the gap
rules: [batch.value, sinc.header]
section: "7"
level: profile
scenario:
  traffic:
    - erasure: {stripes: 8, chunk: 8, gap: 5}
