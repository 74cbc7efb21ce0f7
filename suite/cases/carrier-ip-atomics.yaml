version: 1
id: carrier-ip-atomics
title: Locks straight over IP are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  carrier: ip
  traffic:
    - lock: {requests: 16, keys: 2}
