version: 1
id: carrier-ip-foreign
title: Another IP protocol is not acted on, though it carries SINC
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - packet: {tunnel: none, count: 6, fields: {ip.proto: [252, 254]}}
