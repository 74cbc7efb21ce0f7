version: 1
id: carrier-ethernet-padding
title: Padding behind a packet straight over Ethernet is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  carrier: ethernet
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
