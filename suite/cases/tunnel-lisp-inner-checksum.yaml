version: 1
id: tunnel-lisp-inner-checksum
title: A request in LISP with a wrong inner checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: lisp
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields:
          "udp.checksum[1]": [auto, bad, auto, auto]
          "ip.checksum[1]": [auto, auto, auto, bad]
