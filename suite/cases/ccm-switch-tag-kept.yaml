version: 1
id: ccm-switch-tag-kept
title: The C-tag and its CC indicator cross the switch in every direction
rules: [ccm.tag-kept, ccm.format, transit.unchanged]
section: "slides: C-tag"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 50100, count: 10, load: 0.05}
    - flow: {from: near, to: beside, source_port: 50101, cc: true, count: 10, load: 0.05}
    - flow: {from: far, to: near, source_port: 50102, cc: true, indicator: leaf, count: 10, load: 0.05}
    - flow: {from: beside, to: far, source_port: 50103, cc: true, count: 10, load: 0.05}
