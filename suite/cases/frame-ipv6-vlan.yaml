version: 1
id: frame-ipv6-vlan
title: The SINC header is found over IPv6 behind a VLAN tag
rules: [batch.value, sinc.executes, sinc.checksum]
section: "5"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, ip: 6, vlan: 1}
    - reduce: {rounds: 8, ip: 6, vlan: 1, loopback: true, start: 2 timeout}
