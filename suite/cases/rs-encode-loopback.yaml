version: 1
id: rs-encode-loopback
title: With L=1 every source gets every parity
rules: [batch.value, sinc.loopback]
level: profile
scenario:
  traffic:
    - erasure: {parities: 3, stripes: 8, chunk: 64, loopback: true}
