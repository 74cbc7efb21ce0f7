version: 1
id: control-end-forgets
title: After `end` the registers start again from 0
rules: [atomic.order]
section: "6.2"
level: profile
scenario:
  traffic:
    - sequencer: {requests: 4}
    - packet: {op: end, start: 2 timeout + slack}
    - sequencer: {requests: 4, start: 4 timeout + 2 slack}
