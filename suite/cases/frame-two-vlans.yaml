version: 1
id: frame-two-vlans
title: The SINC header is found behind two VLAN tags
rules: [batch.value, sinc.executes, sinc.checksum]
section: "5"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, vlan: [200, 4094]}
    - reduce: {rounds: 8, vlan: [200, 4094], loopback: true, start: 2 timeout}
