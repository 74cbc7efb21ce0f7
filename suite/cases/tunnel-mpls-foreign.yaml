version: 1
id: tunnel-mpls-foreign
title: Another label is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  tunnel: mpls
  traffic:
    - reduce: {rounds: 8}
    - packet: {count: 6, fields: {mpls.label: [62001, 0x1F230]}}
