version: 1
id: ccm-switch-upstream-sent
title: Without another path, the switch asks upstream before it marks
rules: [ccm.upstream-target, ccm.reroute-first, ccm.format]
section: "slides: Notification"
level: must
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: beside, source_port: 51300, indicator: leaf, load: 0.9, duration: 4 drain}
    - flow: {from: far, to: beside, source_port: 51301, port: 3, indicator: leaf, load: 0.9, duration: 4 drain}
