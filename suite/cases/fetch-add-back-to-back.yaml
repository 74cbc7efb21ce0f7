version: 1
id: fetch-add-back-to-back
title: Requests for one register come with no time between them
rules: [atomic.order]
section: "6.1"
level: must
scenario:
  traffic:
    - sequencer: {requests: 12, interval: 0}
