version: 1
id: tunnel-nsh-ethernet-inner-checksum
title: A request in NSH over Ethernet with a wrong inner checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: nsh-ethernet
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: [auto, bad, auto, auto], ip.checksum: [auto, auto, auto, bad]}
