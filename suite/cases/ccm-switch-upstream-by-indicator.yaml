version: 1
id: ccm-switch-upstream-by-indicator
title: Each upstream AR goes to the switch that its own flow names
rules: [ccm.upstream-target, ccm.reroute-first]
section: "slides: Notification"
level: must
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: beside, source_port: 51400, indicator: spine1, load: 0.6, duration: 4 drain}
    - flow: {from: far, to: beside, source_port: 51401, port: 3, indicator: leaf, load: 0.6, duration: 4 drain}
    # No switch has had a choice for this one.
    - flow: {from: near, to: beside, source_port: 51402, load: 0.6, duration: 4 drain}
