version: 1
id: ingress-nsh-ethernet-answers
title: An answer in NSH over Ethernet is unwrapped for its host
rules: [proxy.decap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - sequencer: {requests: 3, loopback: true}
    - packet:
        tunnel: nsh-ethernet
        op: fetch-add
        count: 12
        loopback: true
        start: 0.1 timeout
        src: 198.19.255.254
        dst: 198.18.0.1
        src_mac: "02:00:00:ff:00:01"
        dst_mac: "02:00:00:00:00:01"
        fields: {sinc.copy.done: 1}
