version: 1
id: tree-leaf-damaged-answer
title: A damaged answer brings no result
rules: [sinc.integrity]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {leaf: {id: 100, children: [0, 1, 2]}}
scenario:
  traffic:
    - reduce:
        sources: [0, 1, 2]
        rounds: 4
        seq: 0
        loopback: true
        carrier: udp
        fields: {sinc.sources: 4}
    - packet:
        count: 4
        seq: 0
        loopback: true
        start: 0.5 timeout
        carrier: udp
        tunnel: none
        src: 198.19.255.254
        dst: 198.18.0.1
        src_mac: "02:00:00:ff:00:01"
        dst_mac: "02:00:00:00:00:01"
        fields: {sinc.done: 1, sinc.source: 100, sinc.sources: 4, udp.checksum: bad}
