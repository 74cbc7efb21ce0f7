version: 1
id: ccm-switch-incast
title: Each source of an incast gets a CC notification, and then a release
rules: [ccm.incast, ccm.cc-target, ccm.format]
section: "slides: Notification"
level: should
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: near, source_port: 50900, load: 0.9, duration: 4 drain, indicator: leaf}
    - flow: {from: beside, to: near, source_port: 50901, load: 0.9, duration: 4 drain}
