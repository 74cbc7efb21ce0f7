version: 1
id: ccm-switch-cc-stays
title: Congested CC traffic stays on its path, though the other is free
rules: [ccm.cc-stays]
section: "slides: Proposal"
level: must
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 51600, cc: true, load: 2, duration: 3 drain}
