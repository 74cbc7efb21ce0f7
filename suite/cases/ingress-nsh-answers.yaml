version: 1
id: ingress-nsh-answers
title: An answer in NSH over VXLAN-GPE is unwrapped for its host
rules: [proxy.decap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - sequencer: {requests: 3, loopback: true}
    - packet:
        tunnel: {kind: nsh, ingress: 192.0.2.4, egress: 192.0.2.3}
        op: fetch-add
        count: 12
        loopback: true
        start: 0.1 timeout
        src: 198.19.255.254
        dst: 198.18.0.1
        src_mac: "02:00:00:ff:00:01"
        dst_mac: "02:00:00:00:00:01"
        fields: {sinc.copy.done: 1}
