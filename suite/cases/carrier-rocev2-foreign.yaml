version: 1
id: carrier-rocev2-foreign
title: Another queue pair or opcode is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8}
    - packet: {tunnel: none, count: 6, fields: {infiniband.bth.destqp: [62001, 0x01F230]}}
    - packet: {tunnel: none, count: 6, fields: {infiniband.bth.opcode: [0x04, 0x20]}}
