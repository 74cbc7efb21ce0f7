version: 1
id: closed-lock
title: Hosts wait for a lock until each has had its turns
rules: [atomic.order, sinc.loopback]
section: "6.1"
level: must
hosts: {}
scenario:
  traffic:
    - lock: {requests: 16, loopback: true}
