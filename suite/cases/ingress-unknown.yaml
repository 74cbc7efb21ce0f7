version: 1
id: ingress-unknown
title: A request that no switch will perform is tunnelled like any other
rules: [proxy.encap]
section: "5"
level: profile
role: ingress-proxy
scenario:
  traffic:
    - packet: {ip: 4, op: unknown, data: 8, count: 6}
    - packet: {count: 6, fields: {sinc.done: 1}}
    - packet: {count: 6, fields: {sinc.sources: 0}}
