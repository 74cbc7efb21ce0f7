version: 1
id: egress-geneve-carriers
title: RoCEv2, the `ip` carrier and IPv6 in Geneve leave with right checksums
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: geneve
  traffic:
    - packet: {carrier: rocev2, count: 6, fields: {sinc.copy.done: 1}}
    - packet: {carrier: ip, count: 6, fields: {sinc.copy.done: 1}}
    - packet: {carrier: udp, ip: 6, count: 6, fields: {sinc.copy.done: 1}}
