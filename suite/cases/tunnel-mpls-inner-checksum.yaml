version: 1
id: tunnel-mpls-inner-checksum
title: A request under an MPLS label with a wrong inner checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: mpls
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: [auto, bad, auto, auto], ip.checksum: [auto, auto, auto, bad]}
