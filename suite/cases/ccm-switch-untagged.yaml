version: 1
id: ccm-switch-untagged
title: A flow without a tag is forwarded as it came, beside one with a tag
rules: [transit.unchanged]
role: ccm-switch
scenario:
  traffic:
    - flow: {from: near, to: far, source_port: 50400, tagged: false, count: 10, load: 0.05}
    - flow: {from: far, to: beside, source_port: 50401, tagged: false, count: 10, load: 0.05}
    - flow: {from: near, to: far, source_port: 50402, count: 10, load: 0.05}
