version: 1
id: egress-mpls-damaged
title: A damaged packet under an MPLS label does not leave looking sound
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: mpls
  carrier: udp
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {sinc.copy.done: 1, udp.checksum: [auto, bad, auto]}
