version: 1
id: tunnel-geneve-ethernet-padding
title: Padding behind a packet in Geneve with an inner Ethernet frame is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
