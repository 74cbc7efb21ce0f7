version: 1
id: egress-nsh-damaged
title: A damaged packet in NSH over VXLAN-GPE does not leave looking sound
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields:
          sinc.copy.done: 1
          "udp.checksum[1]": [auto, bad, auto, auto]
          udp.checksum: [auto, auto, auto, bad]
