version: 1
id: tunnel-mpls-over-ip
title: The `ip` carrier is served under an MPLS label
rules: [batch.value, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: mpls
  carrier: ip
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
