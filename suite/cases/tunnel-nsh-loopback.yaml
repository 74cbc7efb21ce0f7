version: 1
id: tunnel-nsh-loopback
title: With L=1, results in NSH over VXLAN-GPE go back to their sources
rules: [sinc.loopback, batch.value, atomic.order]
section: "7"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
