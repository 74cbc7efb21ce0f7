version: 1
id: loopback-on-batch
title: With L=1 every source gets the result
rules: [sinc.loopback, batch.value]
section: "7"
level: should
scenario:
  traffic:
    - reduce: {rounds: 8, loopback: true}
