version: 1
id: ccm-host-repeats
title: One release ends repeated CC notifications, and a later one counts again
rules: [ccm.host-follows]
section: "slides: Example"
level: must
role: ccm-host
scenario:
  traffic:
    - read: {from: far, to: near, source_port: 52700, bytes: 64, interval: 0.5 react, duration: 26 react}
    - notify: {from: leaf, to: near, kind: cc, about: [near, far], source_port: 52700, count: 3, interval: react, start: 2.25 react}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], source_port: 52700, start: 8.25 react}
    - notify: {from: leaf, to: near, kind: cc, about: [near, far], source_port: 52700, start: 14.25 react}
    - notify: {from: leaf, to: near, kind: release, about: [near, far], source_port: 52700, start: 20.25 react}
