version: 1
id: carrier-ethernet-atomics
title: Locks straight over Ethernet are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  carrier: ethernet
  traffic:
    - lock: {requests: 16, keys: 2}
