version: 1
id: tunnel-vlan
title: A tunnel is served behind a VLAN tag
rules: [batch.value, sinc.loopback]
section: "5"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8, vlan: 100, loopback: true}
