version: 1
id: control-end-own-group
title: "`end` leaves other groups alone"
rules: [atomic.order]
section: "6.2"
level: profile
scenario:
  traffic:
    - sequencer: {group: 1, requests: 4}
    - packet: {group: 2, op: end, start: 2 timeout + slack}
    - sequencer: {group: 1, requests: 4, start: 4 timeout + 2 slack}
