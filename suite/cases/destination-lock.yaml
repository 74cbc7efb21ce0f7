version: 1
id: destination-lock
title: Locks that the switch did not serve are granted in order
rules: [atomic.order]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - lock: {requests: 16, keys: 2}
