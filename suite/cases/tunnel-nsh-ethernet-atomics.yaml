version: 1
id: tunnel-nsh-ethernet-atomics
title: Locks in NSH over Ethernet are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  tunnel: nsh-ethernet
  traffic:
    - lock: {requests: 16, keys: 2}
