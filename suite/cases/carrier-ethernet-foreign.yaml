version: 1
id: carrier-ethernet-foreign
title: Another EtherType is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  carrier: ethernet
  traffic:
    - reduce: {rounds: 8}
    - packet: {tunnel: none, gap: 16, count: 6, fields: {eth.type: [0x88B7, 0x89B5]}}
