version: 1
id: ccm-switch-tag-sizes
title: Short and long packets keep their tag
rules: [ccm.tag-kept, transit.unchanged]
section: "slides: C-tag"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 50200, size: 0, cc: true, count: 4, load: 0.05}
    - flow: {from: near, to: far, source_port: 50201, size: 9, cc: false, count: 4, load: 0.05}
    - flow: {from: near, to: far, source_port: 50202, size: 1400, cc: true, count: 4, load: 0.05}
