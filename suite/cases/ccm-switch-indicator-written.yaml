version: 1
id: ccm-switch-indicator-written
title: With two paths, the switch writes itself into the AR indicator
rules: [ccm.ar-indicator]
section: "slides: C-tag"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 50500, flows: 8, count: 3, load: 0.05}
    - flow: {from: near, to: far, source_port: 50510, cc: true, count: 3, load: 0.05}
