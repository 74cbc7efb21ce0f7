version: 1
id: header-offset-individual
title: Data Offset finds the operands of a request
rules: [atomic.order, sinc.header]
section: "7"
level: must
scenario:
  traffic:
    - sequencer: {requests: 6, gap: 8}
