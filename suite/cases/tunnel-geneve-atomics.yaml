version: 1
id: tunnel-geneve-atomics
title: Locks in Geneve are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  tunnel: geneve
  traffic:
    - lock: {requests: 16, keys: 2}
