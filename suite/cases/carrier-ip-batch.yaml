version: 1
id: carrier-ip-batch
title: A batch straight over IP is computed and sent on
rules: [batch.value, sinc.done, sinc.checksum]
section: "5"
level: profile
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - reduce: {rounds: 4, elements: 800, gap: 4, start: 2 timeout}
