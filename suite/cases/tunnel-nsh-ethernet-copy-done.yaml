version: 1
id: tunnel-nsh-ethernet-copy-done
title: A request in NSH over Ethernet whose copy has D=1 is not executed again
rules: [sinc.unchanged, atomic.order]
section: "7"
level: profile
scenario:
  tunnel: nsh-ethernet
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {sinc.copy.done: [0, 1, 0]}}
