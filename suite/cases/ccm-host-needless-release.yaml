version: 1
id: ccm-host-needless-release
title: A release without a CC notification leaves the indicator at 0
rules: [ccm.host-follows]
section: "slides: Example"
level: must
role: ccm-host
scenario:
  traffic:
    - read: {from: far, to: near, source_port: 52800, bytes: 64, interval: 0.5 react, duration: 8 react}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], source_port: 52800, start: 2.25 react}
