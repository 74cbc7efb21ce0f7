version: 1
id: tunnel-mpls-copy-leads
title: The copy under an MPLS label counts where the inner header differs
rules: [sinc.header, sinc.loopback, sinc.reserved-zero]
section: "5"
level: profile
scenario:
  tunnel: mpls
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {sinc.copy.loopback: [0, 1], sinc.copy.reserved: [0, 0, 63], sinc.reserved: 21}
