version: 1
id: rs-encode-timeout
title: An incomplete stripe is forwarded, and gives no parity
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - erasure:
        sources: 4
        stripes: 3
        chunk: 8
        interval: 0.3 timeout
        impair: {loss: {source: 3}}
