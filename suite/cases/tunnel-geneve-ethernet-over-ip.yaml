version: 1
id: tunnel-geneve-ethernet-over-ip
title: The `ip` carrier is served in Geneve with an inner Ethernet frame
rules: [batch.value, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: geneve-ethernet
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
