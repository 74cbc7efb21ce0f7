version: 1
id: ccm-switch-ipv6
title: A flow over IPv6 keeps its tag, and gets the AR indicator
rules: [ccm.tag-kept, ccm.ar-indicator]
section: "slides: C-tag"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, ip: 6, source_port: 50300, count: 10, load: 0.05}
    - flow: {from: far, to: near, ip: 6, source_port: 50301, cc: true, indicator: leaf, count: 10, load: 0.05}
