version: 1
id: ccm-switch-notifications-cross
title: Notifications for other nodes are forwarded as they came
rules: [transit.unchanged]
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 50800, count: 10, load: 0.05}
    - notify: {from: leaf, to: near, kind: cc, about: [near, far], source_port: 50800, start: hold}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], source_port: 50800, start: 2 hold}
    - notify: {from: spine1, to: side, kind: upstream, about: [beside, far], source_port: 50801, start: 3 hold}
