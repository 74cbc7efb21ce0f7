version: 1
id: tunnel-nsh-foreign
title: Another service path is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8}
    - packet: {count: 6, fields: {nsh.spi: [62001, 0x01F230]}}
