version: 1
id: header-seq-wrap-individual
title: SeqNum wraps in a run of requests
rules: [atomic.order, sinc.lost]
section: "7"
level: must
scenario:
  traffic:
    - sequencer: {seq: 0xFFFFFFFA, requests: 12}
