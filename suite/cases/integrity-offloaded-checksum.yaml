version: 1
id: integrity-offloaded-checksum
title: A checksum that was left to a NIC counts as right
rules: [batch.value, sinc.lost]
section: "5"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8, fields: {udp.checksum: offload}}
