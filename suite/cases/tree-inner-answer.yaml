version: 1
id: tree-inner-answer
title: An inner node answers each child under that child's ID
rules: [sinc.loopback, sinc.header, batch.value]
section: "6.2"
level: profile
setup:
  groups:
    1:
      tree: {inner: {id: 200, children: [100, 101, 3]}}
scenario:
  traffic:
    - reduce: {sources: [100, 101, 3], rounds: 4, seq: 0, loopback: true, fields: {sinc.sources: 8}}
    - packet:
        count: 4
        seq: 0
        loopback: true
        start: 0.5 timeout
        src: 198.19.255.254
        dst: 198.18.0.1
        src_mac: "02:00:00:ff:00:01"
        dst_mac: "02:00:00:00:00:01"
        fields: {sinc.done: 1, sinc.source: 200, sinc.sources: 8}
