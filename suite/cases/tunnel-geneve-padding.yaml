version: 1
id: tunnel-geneve-padding
title: Padding behind a packet in Geneve is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  tunnel: geneve
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
