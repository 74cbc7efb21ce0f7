version: 1
id: carrier-ethernet-length
title: A request that is shorter than its length says has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  carrier: ethernet
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {sinc.length: [auto, 1400, auto]}}
