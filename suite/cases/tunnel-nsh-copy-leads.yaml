version: 1
id: tunnel-nsh-copy-leads
title: The copy in NSH over VXLAN-GPE counts where the inner header differs
rules: [sinc.header, sinc.loopback, sinc.reserved-zero]
section: "5"
level: profile
scenario:
  tunnel: nsh
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {sinc.copy.loopback: [0, 1], sinc.copy.reserved: [0, 0, 63], sinc.reserved: 21}
