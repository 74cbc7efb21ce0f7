version: 1
id: ccm-switch-reroutes
title: An upstream AR moves its flow to the free path
rules: [ccm.reroutes]
section: "slides: Example"
level: should
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 51900, size: 64, interval: 0.25 react, duration: 2 hold + 6 react}
    # It comes from beyond both paths, since either may be the flow's.
    - notify: {from: leaf, to: device, kind: upstream, about: [near, far], source_port: 51900, start: 2 hold + react}
