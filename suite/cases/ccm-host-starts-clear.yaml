version: 1
id: ccm-host-starts-clear
title: A host tags its flows, with CC=0 and an empty AR indicator
rules: [ccm.host-follows, ccm.format]
section: "slides: Example"
level: must
role: ccm-host
scenario:
  traffic:
    - read: {from: far, to: near, source_port: 52300, flows: 3, bytes: 8kB, interval: 2 react}
