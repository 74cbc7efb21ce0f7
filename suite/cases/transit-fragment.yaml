version: 1
id: transit-fragment
title: A first IP fragment is forwarded, though it starts like SINC
rules: [transit.unchanged, transit.lost]
section: "5"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8}
    - packet:
        tunnel: none
        count: 4
        fields: {ip.flags.df: 0, ip.flags.mf: 1, ip.id: {increment: {start: 1}}}
