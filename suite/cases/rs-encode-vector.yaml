# They are 379f584c, 940bdf41 and 9f46e7ec.
version: 1
id: rs-encode-vector
title: Four known chunks give the Cauchy parities
rules: [batch.value, sinc.lost]
level: profile
scenario:
  traffic:
    - erasure:
        sources: 4
        parities: 3
        stripes: 8
        values:
          by_source: [[1, 2, 3, 4], [16, 32, 48, 64], [222, 173, 190, 239], [255, 0, 128, 127]]
