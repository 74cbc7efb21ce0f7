version: 1
id: egress-geneve-copy
title: All of the copy in Geneve is written back
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: geneve
  traffic:
    - packet:
        count: 16
        fields:
          sinc.copy.done: 1
          sinc.copy.sources: 2
          sinc.copy.seq: {increment: {start: 0x01020304}}
