version: 1
id: loopback-off-batch
title: With L=0 the result of a batch goes to the destination
rules: [sinc.loopback]
section: "7"
level: should
scenario:
  traffic:
    - reduce: {rounds: 8, loopback: false}
