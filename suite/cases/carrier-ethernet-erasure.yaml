version: 1
id: carrier-ethernet-erasure
title: A stripe straight over Ethernet is encoded, and a chunk decoded
rules: [batch.value, sinc.lost]
level: profile
scenario:
  carrier: ethernet
  traffic:
    - erasure: {stripes: 6, chunk: 37, loopback: true}
    - erasure:
        task: read
        stripes: 6
        chunk: 37
        lost: 3
        helpers: [4, 1, 2, 0]
        sources: [0, 1, 2, 3]
        start: 2 timeout
