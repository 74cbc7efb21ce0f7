version: 1
id: tunnel-lisp-outer-checksum
title: A request in LISP with a wrong outer checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: lisp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: [auto, bad, 0, auto], ip.checksum: [auto, auto, auto, bad]}
