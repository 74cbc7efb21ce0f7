version: 1
id: ingress-header-bits
title: The copy has every bit of the header
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - packet:
        ip: 4
        count: 16
        seq: 0xFFFFFFF8
        sources: [65535]
        group: 0xFEDCBA
        fields: {sinc.reserved: [0, 63, 21]}
