version: 1
id: tunnel-geneve-ethernet-outer-ipv6
title: Requests in Geneve with an inner Ethernet frame are served between IPv6 proxies
rules: [batch.value, atomic.order, sinc.checksum]
section: "5"
level: profile
scenario:
  tunnel: {kind: geneve-ethernet, ingress: "2001:db8::3", egress: "2001:db8::4"}
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
