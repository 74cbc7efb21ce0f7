version: 1
id: carrier-ip-padding
title: Padding behind a packet straight over IP is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
