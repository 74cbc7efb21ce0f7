version: 1
id: tunnel-mpls-ipv6
title: IPv6 hosts are served under an MPLS label
rules: [batch.value, atomic.order, sinc.checksum]
section: "5"
level: profile
scenario:
  tunnel: mpls
  traffic:
    - reduce: {rounds: 8, ip: 6}
    - sequencer: {requests: 6, ip: 6, loopback: true, start: 2 timeout}
