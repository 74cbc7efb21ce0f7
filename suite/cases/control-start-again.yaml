version: 1
id: control-start-again
title: A second `start` does no harm
rules: [atomic.order]
section: "6.2"
level: profile
scenario:
  traffic:
    - sequencer: {requests: 4, control: [start]}
    - sequencer: {requests: 4, control: [start], start: 2 timeout + slack}
