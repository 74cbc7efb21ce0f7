version: 1
id: carrier-ethernet-vlan
title: SINC straight over Ethernet is served behind a VLAN tag
rules: [batch.value]
section: "5"
level: profile
scenario:
  carrier: ethernet
  traffic:
    - reduce: {rounds: 8, vlan: 100}
