version: 1
id: ccm-switch-reroutes-ipv6
title: An upstream AR moves a flow over IPv6
rules: [ccm.reroutes]
section: "slides: Example"
level: should
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, ip: 6, source_port: 52000, size: 64, interval: 0.25 react, duration: 2 hold + 6 react}
    - notify: {from: leaf, to: device, ip: 6, kind: upstream, about: [near, far], source_port: 52000, start: 2 hold + react}
