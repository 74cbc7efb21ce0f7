version: 1
id: ccm-switch-cc-not-sent-upstream
title: Congested CC traffic is named in no upstream AR
rules: [ccm.cc-stays]
section: "slides: Proposal"
level: must
role: ccm-switch
congests: true
scenario:
  traffic:
    - flow: {from: far, to: beside, source_port: 51700, cc: true, indicator: leaf, load: 0.9, duration: 4 drain}
    - flow: {from: far, to: beside, source_port: 51701, port: 3, cc: true, indicator: leaf, load: 0.9, duration: 4 drain}
