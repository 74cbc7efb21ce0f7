version: 1
id: frame-ipv6
title: The SINC header is found over IPv6
rules: [batch.value, sinc.executes, sinc.checksum]
section: "5"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, ip: 6}
    - reduce: {rounds: 8, ip: 6, loopback: true, start: 2 timeout}
