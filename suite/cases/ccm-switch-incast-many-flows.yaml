version: 1
id: ccm-switch-incast-many-flows
title: Sixteen flows of an incast are each named to their own source
rules: [ccm.cc-target, ccm.incast]
section: "slides: Notification"
level: must
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: near, source_port: 51000, load: 0.9, duration: 4 drain, flows: 8, indicator: leaf}
    - flow: {from: beside, to: near, source_port: 51010, load: 0.9, duration: 4 drain, flows: 8}
