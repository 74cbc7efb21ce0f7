version: 1
id: header-done-individual
title: The result of a request has D=1
rules: [sinc.done, sinc.header]
section: "7"
level: must
scenario:
  traffic:
    - sequencer: {requests: 8}
