version: 1
id: tunnel-lisp-foreign
title: Another UDP port is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  tunnel: lisp
  traffic:
    - reduce: {rounds: 8}
    - packet: {count: 6, fields: {udp.dstport: 4343}}
