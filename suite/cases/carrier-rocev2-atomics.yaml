version: 1
id: carrier-rocev2-atomics
title: Locks over RoCEv2 are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - lock: {requests: 16, keys: 2}
