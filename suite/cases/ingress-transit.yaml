version: 1
id: ingress-transit
title: Other traffic passes outside the tunnel
rules: [transit.unchanged, transit.lost]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 4}
    - packet: {payload: 32, count: 12}
    - packet: {count: 6, fields: {udp.dstport: 19}}
