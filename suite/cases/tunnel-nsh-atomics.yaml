version: 1
id: tunnel-nsh-atomics
title: Locks in NSH over VXLAN-GPE are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - lock: {requests: 16, keys: 2}
