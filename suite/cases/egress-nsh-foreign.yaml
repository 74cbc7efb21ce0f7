version: 1
id: egress-nsh-foreign
title: Another service path is left in its tunnel
rules: [sinc.unchanged]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 4}
    - packet: {count: 6, fields: {nsh.spi: [62001, 0x01F230]}}
