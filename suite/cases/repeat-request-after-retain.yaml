version: 1
id: repeat-request-after-retain
title: A request that comes again after `retain` is a new one
rules: [atomic.order]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {op: fetch-add, sources: 6, seq: 5}
    - packet: {op: fetch-add, sources: 6, seq: 5, start: 2 retain + timeout + slack}
