version: 1
id: timeout-keeps-reserved
title: A forwarded contribution keeps even its reserved bits
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6"
level: should
scenario:
  traffic:
    - packet:
        sources: 2
        source: 0
        count: 3
        interval: 2 timeout
        fields: {sinc.reserved: [1, 32, 63]}
