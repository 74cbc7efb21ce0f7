version: 1
id: egress-transit
title: Other traffic passes untouched
rules: [transit.unchanged]
section: "5"
level: profile
role: egress-proxy
scenario:
  traffic:
    - reduce: {tunnel: nsh, rounds: 4}
    - packet: {payload: 32, count: 12}
    - packet: {count: 6, fields: {udp.dstport: 19}}
