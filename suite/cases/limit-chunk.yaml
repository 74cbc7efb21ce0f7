version: 1
id: limit-chunk
title: A chunk of `limits.elements` bytes is served, with its parameters on top
rules: [batch.value]
level: profile
scenario:
  traffic:
    - erasure: {stripes: 8, per_packet: limit}
