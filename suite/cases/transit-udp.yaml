version: 1
id: transit-udp
title: Other traffic between the same hosts passes untouched
rules: [transit.unchanged, transit.lost]
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8, ip: 4}
    - packet: {payload: 32, count: 24, fields: {udp.dstport: {increment: {start: 100}}}}
