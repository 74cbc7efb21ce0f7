version: 1
id: fetch-add-idle
title: A register outlasts every timer
rules: [atomic.order]
section: "6.1"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 12, interval: 12 retain + timeout}
