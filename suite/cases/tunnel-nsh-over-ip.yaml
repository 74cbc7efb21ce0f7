version: 1
id: tunnel-nsh-over-ip
title: The `ip` carrier is served in NSH over VXLAN-GPE
rules: [batch.value, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: nsh
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
