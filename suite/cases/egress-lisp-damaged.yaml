version: 1
id: egress-lisp-damaged
title: A damaged packet in LISP does not leave looking sound
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: lisp
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields:
          sinc.done: 1
          "udp.checksum[1]": [auto, bad, auto, auto]
          udp.checksum: [auto, auto, auto, bad]
