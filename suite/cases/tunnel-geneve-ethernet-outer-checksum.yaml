version: 1
id: tunnel-geneve-ethernet-outer-checksum
title: A request in Geneve with an inner Ethernet frame with a wrong outer checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: [auto, bad, 0, auto], ip.checksum: [auto, auto, auto, bad]}
