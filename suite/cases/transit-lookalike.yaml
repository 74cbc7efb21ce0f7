version: 1
id: transit-lookalike
title: A SINC header on another port is not acted on
rules: [transit.unchanged, transit.lost]
section: "5"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8}
    - packet: {tunnel: none, count: 12, fields: {udp.dstport: 19}}
