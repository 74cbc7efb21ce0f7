version: 1
id: tunnel-nsh-ethernet-padding
title: Padding behind a packet in NSH over Ethernet is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  tunnel: nsh-ethernet
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
