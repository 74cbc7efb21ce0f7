version: 1
id: ingress-requests
title: Every request is put into the tunnel
rules: [proxy.encap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - reduce: {ip: 4, rounds: 10, gap: 4}
    - lock: {requests: 8, loopback: true}
