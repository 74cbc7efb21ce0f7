version: 1
id: batch-jumbo-frame
title: Packets of 9000 bytes
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 4, mtu: 9000}
