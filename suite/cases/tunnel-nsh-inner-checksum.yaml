version: 1
id: tunnel-nsh-inner-checksum
title: A request in NSH over VXLAN-GPE with a wrong inner checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  tunnel: nsh
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields:
          "udp.checksum[1]": [auto, bad, auto, auto]
          "ip.checksum[1]": [auto, auto, auto, bad]
