version: 1
id: ccm-switch-indicator-kept
title: With one path, the AR indicator stays
rules: [ccm.ar-indicator]
section: "slides: C-tag"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: far, to: near, source_port: 50700, indicator: leaf, count: 10, load: 0.05}
    - flow: {from: far, to: beside, source_port: 50701, port: 3, indicator: leaf, count: 10, load: 0.05}
    - flow: {from: near, to: beside, source_port: 50702, count: 10, load: 0.05}
