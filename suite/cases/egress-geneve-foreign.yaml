version: 1
id: egress-geneve-foreign
title: Another option class or type is left in its tunnel
rules: [sinc.unchanged]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: geneve
  traffic:
    - reduce: {rounds: 4}
    - packet: {count: 6, fields: {geneve.option.class: 0xFF63}}
    - packet: {count: 6, fields: {geneve.option.type: 2}}
