version: 1
id: tunnel-geneve-ethernet-copy-done
title: A request in Geneve with an inner Ethernet frame whose copy has D=1 is not executed again
rules: [sinc.unchanged, atomic.order]
section: "7"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {sinc.copy.done: [0, 1, 0]}}
