version: 1
id: ccm-switch-indicator-replaced
title: The last switch with a choice is the one in the AR indicator
rules: [ccm.ar-indicator]
section: "slides: C-tag"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: beside, to: far, source_port: 50600, indicator: side, flows: 4, count: 3, load: 0.05}
