version: 1
id: tunnel-lisp-outer-ipv6
title: Requests in LISP are served between IPv6 proxies
rules: [batch.value, atomic.order, sinc.checksum]
section: "5"
level: profile
scenario:
  tunnel: {kind: lisp, ingress: "2001:db8::3", egress: "2001:db8::4"}
  traffic:
    - reduce: {rounds: 8}
    - sequencer: {requests: 6, loopback: true, start: 2 timeout}
