version: 1
id: ccm-switch-cc-ignores-upstream
title: An upstream AR does not move CC traffic
rules: [ccm.cc-stays]
section: "slides: Proposal"
level: must
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 51800, cc: true, size: 64, interval: 0.25 react, duration: 2 hold + 6 react}
    - notify: {from: spine1, to: device, kind: upstream, about: [near, far], source_port: 51800, start: 2 hold + react}
