version: 1
id: carrier-rocev2-padding
title: Padding behind a packet over RoCEv2 is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
