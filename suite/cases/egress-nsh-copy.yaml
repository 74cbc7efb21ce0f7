version: 1
id: egress-nsh-copy
title: All of the copy in NSH over VXLAN-GPE is written back
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh
  traffic:
    - packet:
        count: 16
        fields:
          sinc.copy.done: 1
          sinc.copy.sources: 2
          sinc.copy.seq: {increment: {start: 0x01020304}}
