version: 1
id: control-end-releases
title: "`end` forwards what the group holds"
rules: [sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - packet: {sources: 3, source: [0, 1]}
    - packet: {op: end, start: 0.5 timeout}
