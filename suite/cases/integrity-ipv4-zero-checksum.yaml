version: 1
id: integrity-ipv4-zero-checksum
title: Over IPv4 a zero UDP checksum means none
rules: [batch.value, sinc.lost]
section: "5"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8, fields: {udp.checksum: 0}}
