version: 1
id: lock-exclusive
title: An exclusive lock has one holder at a time
rules: [atomic.order]
section: "4"
level: must
scenario:
  traffic:
    - lock: {shared: 0%, requests: 24, keys: 2, loopback: true}
