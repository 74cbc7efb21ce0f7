version: 1
id: batch-largest-payload
title: The largest payload that IPv4 and the limits allow
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {sources: {up_to: 3}, rounds: 4, mtu: 65535}
