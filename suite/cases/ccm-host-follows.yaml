version: 1
id: ccm-host-follows
title: The CC indicator is 1 from a CC notification until the release
rules: [ccm.host-follows]
section: "slides: Example"
level: must
role: ccm-host
scenario:
  traffic:
    - read: {from: far, to: near, source_port: 52400, bytes: 64, interval: 0.5 react, duration: 14 react}
    - notify: {from: leaf, to: near, kind: cc, about: [near, far], source_port: 52400, start: 2.25 react}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], source_port: 52400, start: 8.25 react}
