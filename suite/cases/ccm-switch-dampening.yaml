version: 1
id: ccm-switch-dampening
title: Upstream ARs in quick succession move a flow once in `hold` at most
rules: [ccm.dampening]
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 52200, size: 64, interval: 0.1 hold, duration: 6 hold + 2 react}
    - notify: {from: leaf, to: device, kind: upstream, about: [near, far], source_port: 52200,
               start: 2.05 hold, count: 15, interval: 0.2 hold}
