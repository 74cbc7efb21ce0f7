version: 1
id: ccm-switch-incast-again
title: An incast that comes back after its release is notified again
rules: [ccm.incast, ccm.cc-target]
section: "slides: Notification"
level: should
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: near, source_port: 51200, load: 0.9, duration: 4 drain}
    - flow: {from: beside, to: near, source_port: 51201, load: 0.9, duration: 4 drain}
    - flow: {from: far, to: near, source_port: 51200, load: 0.9, duration: 4 drain, start: 10 drain + 2 release + 2 hold, seq: 1000000}
    - flow: {from: beside, to: near, source_port: 51201, load: 0.9, duration: 4 drain, start: 10 drain + 2 release + 2 hold, seq: 1000000}
