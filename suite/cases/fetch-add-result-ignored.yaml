version: 1
id: fetch-add-result-ignored
title: The result field of a request is ignored
rules: [atomic.order]
section: "6.1"
level: profile
scenario:
  traffic:
    - sequencer: {requests: 6, fields: {sinc.result: random}}
