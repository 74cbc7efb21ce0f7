version: 1
id: lock-shared
title: A shared lock counts its holders
rules: [atomic.order]
section: "4"
level: must
scenario:
  traffic:
    - lock: {shared: 100%, requests: 24, keys: 2, loopback: true}
