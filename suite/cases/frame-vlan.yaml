version: 1
id: frame-vlan
title: The SINC header is found behind a VLAN tag
rules: [batch.value, sinc.executes, sinc.checksum]
section: "5"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, vlan: 100}
    - reduce: {rounds: 8, vlan: 100, loopback: true, start: 2 timeout}
