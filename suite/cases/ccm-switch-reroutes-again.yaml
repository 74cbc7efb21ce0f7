version: 1
id: ccm-switch-reroutes-again
title: A flow that has moved moves again once `hold` has passed
rules: [ccm.reroutes, ccm.dampening]
section: "slides: Example"
level: should
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 52100, size: 64, interval: 0.25 react, duration: 6 hold + 12 react}
    - notify: {from: leaf, to: device, kind: upstream, about: [near, far], source_port: 52100,
               start: 2 hold + react, count: 2, interval: 2 hold + 4 react}
