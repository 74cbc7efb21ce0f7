version: 1
id: egress-lisp
title: Requests and results in LISP are unwrapped
rules: [proxy.decap, sinc.checksum, sinc.lost]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: lisp
  traffic:
    - reduce: {rounds: 8, gap: 4, fields: {sinc.done: [0, 1]}}
