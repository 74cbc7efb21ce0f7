version: 1
id: fetch-add-idle
title: A register outlasts every timer
rules: [atomic.order]
section: "6.1"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 6}
    - packet: {op: fetch-add, count: 6, start: 12 retain + timeout}
