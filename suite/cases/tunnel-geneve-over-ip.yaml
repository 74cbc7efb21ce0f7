version: 1
id: tunnel-geneve-over-ip
title: The `ip` carrier is served in Geneve
rules: [batch.value, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: geneve
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
