version: 1
id: ccm-switch-reroute-first
title: A congested flow takes the free path before it is marked
rules: [ccm.reroute-first]
section: "slides: Proposal"
level: should
role: ccm-switch
congests: true
scenario:
  traffic:
    # It is older than `hold` when its path fills, so it may move.
    - flow: {from: near, to: far, source_port: 51500, interval: 0.5 hold, count: 4}
    - flow: {from: near, to: far, source_port: 51500, seq: 4, start: 2 hold, load: 3, duration: 2 drain}
