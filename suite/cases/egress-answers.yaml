version: 1
id: egress-answers
title: The destination's answer is tunnelled back
rules: [proxy.encap]
section: "5"
level: profile
role: egress-proxy
scenario:
  traffic:
    - sequencer: {tunnel: nsh, requests: 3, loopback: true}
    - packet:
        op: fetch-add
        count: 12
        loopback: true
        start: 0.1 timeout
        src: 198.19.255.254
        dst: 198.18.0.1
        src_mac: "02:00:00:ff:00:01"
        dst_mac: "02:00:00:00:00:01"
        fields: {sinc.done: 1}
