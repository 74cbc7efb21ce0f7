version: 1
id: closed-retransmit
title: A batch that a lost packet stalled is performed once its hosts send it again
rules: [batch.value, batch.timeout, batch.once]
section: "6.2"
level: must
hosts: {window: 4, loss: 5%}
scenario:
  traffic:
    - reduce: {rounds: 24}
