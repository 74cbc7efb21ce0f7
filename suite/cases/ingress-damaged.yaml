version: 1
id: ingress-damaged
title: The tunnel does not hide a wrong checksum
rules: [proxy.encap, sinc.checksum]
section: "5"
level: profile
role: ingress-proxy
scenario:
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: [auto, bad, 0, auto], ip.checksum: [auto, auto, auto, bad]}
