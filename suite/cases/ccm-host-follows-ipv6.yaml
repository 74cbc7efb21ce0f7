version: 1
id: ccm-host-follows-ipv6
title: The same holds for a flow over IPv6
rules: [ccm.host-follows, ccm.format]
section: "slides: Example"
level: must
role: ccm-host
scenario:
  traffic:
    - read: {from: far, to: near, source_port: 52500, bytes: 64, interval: 0.5 react, duration: 14 react, ip: 6}
    - notify: {from: leaf, to: near, kind: cc, about: [near, far], ip: 6, source_port: 52500, start: 2.25 react}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], ip: 6, source_port: 52500, start: 8.25 react}
