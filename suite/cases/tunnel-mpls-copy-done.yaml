version: 1
id: tunnel-mpls-copy-done
title: A request under an MPLS label whose copy has D=1 is not executed again
rules: [sinc.unchanged, atomic.order]
section: "7"
level: profile
scenario:
  tunnel: mpls
  traffic:
    - packet: {op: fetch-add, count: 24, fields: {sinc.copy.done: [0, 1, 0]}}
