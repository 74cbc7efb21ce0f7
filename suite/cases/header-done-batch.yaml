version: 1
id: header-done-batch
title: The result of a batch has D=1
rules: [sinc.done, sinc.header]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {rounds: 24}
