version: 1
id: tunnel-mpls-atomics
title: Locks under an MPLS label are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  tunnel: mpls
  traffic:
    - lock: {requests: 16, keys: 2}
