version: 1
id: egress-mpls-copy
title: All of the copy under an MPLS label is written back
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: mpls
  traffic:
    - packet:
        count: 16
        fields:
          sinc.copy.done: 1
          sinc.copy.sources: 2
          sinc.copy.seq: {increment: {start: 0x01020304}}
