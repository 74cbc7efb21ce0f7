version: 1
id: loopback-mixed
title: L is read from each request
rules: [sinc.loopback]
section: "7"
level: should
scenario:
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {sinc.loopback: [0, 1, 1]}}
