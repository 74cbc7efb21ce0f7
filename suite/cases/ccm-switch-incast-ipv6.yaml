version: 1
id: ccm-switch-incast-ipv6
title: An incast over IPv6 is notified and released
rules: [ccm.incast, ccm.cc-target, ccm.format]
section: "slides: Notification"
level: should
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: near, source_port: 51100, load: 0.9, duration: 4 drain, ip: 6, indicator: leaf}
    - flow: {from: beside, to: near, source_port: 51101, load: 0.9, duration: 4 drain, ip: 6}
