version: 1
id: tunnel-geneve-ethernet-foreign
title: Another option class or type is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {rounds: 8}
    - packet: {count: 6, fields: {geneve.option.class: 0xFF63}}
    - packet: {count: 6, fields: {geneve.option.type: 2}}
