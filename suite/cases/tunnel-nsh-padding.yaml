version: 1
id: tunnel-nsh-padding
title: Padding behind a packet in NSH over VXLAN-GPE is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
