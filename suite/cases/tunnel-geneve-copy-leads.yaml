version: 1
id: tunnel-geneve-copy-leads
title: The copy in Geneve counts where the inner header differs
rules: [sinc.header, sinc.loopback, sinc.reserved-zero]
section: "5"
level: profile
scenario:
  tunnel: geneve
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {sinc.copy.loopback: [0, 1], sinc.copy.reserved: [0, 0, 63], sinc.reserved: 21}
