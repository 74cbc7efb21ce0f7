version: 1
id: closed-sequencer
title: Hosts draw tickets one at a time, and ask again when a request is lost
rules: [atomic.order, sinc.loopback]
section: "6.1"
level: must
hosts: {loss: 5%}
scenario:
  traffic:
    - sequencer: {requests: 16, loopback: true}
