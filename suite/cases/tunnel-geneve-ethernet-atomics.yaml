version: 1
id: tunnel-geneve-ethernet-atomics
title: Locks in Geneve with an inner Ethernet frame are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - lock: {requests: 16, keys: 2}
