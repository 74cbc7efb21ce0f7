version: 1
id: egress-nsh-carriers
title: RoCEv2, the `ip` carrier and IPv6 in NSH over VXLAN-GPE leave with right checksums
rules: [proxy.decap, sinc.checksum]
section: "5"
level: profile
role: egress-proxy
scenario:
  tunnel: nsh
  traffic:
    - packet: {carrier: rocev2, count: 6, fields: {sinc.copy.done: 1}}
    - packet: {carrier: ip, count: 6, fields: {sinc.copy.done: 1}}
    - packet: {carrier: udp, ip: 6, count: 6, fields: {sinc.copy.done: 1}}
