version: 1
id: lock-mixed
title: Readers and writers contend for the same locks
rules: [atomic.order]
section: "4"
level: must
scenario:
  traffic:
    - lock: {shared: 40%, requests: 40, keys: 2, loopback: true}
