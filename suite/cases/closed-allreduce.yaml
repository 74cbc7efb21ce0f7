version: 1
id: closed-allreduce
title: Hosts with a window send on as their results come back
rules: [batch.value, batch.complete, sinc.loopback]
section: "6.2"
level: must
hosts: {window: 8}
scenario:
  traffic:
    - reduce: {rounds: 96, loopback: true}
