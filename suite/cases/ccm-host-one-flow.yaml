version: 1
id: ccm-host-one-flow
title: A notification bears on the flow that it names, and on no other
rules: [ccm.host-follows]
section: "slides: Example"
level: must
role: ccm-host
scenario:
  traffic:
    - read: {from: far, to: near, source_port: 52600, bytes: 64, interval: 0.2 react, duration: 14 react, flows: 3}
    - notify: {from: leaf, to: near, kind: cc, about: [near, far], source_port: 52601, start: 2.25 react}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], source_port: 52601, start: 8.25 react}
