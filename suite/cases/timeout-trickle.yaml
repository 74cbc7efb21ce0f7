version: 1
id: timeout-trickle
title: The timer runs from the first contribution, not the latest
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: profile
scenario:
  traffic:
    - packet: {sources: {up_to: 16}, interval: 0.9 timeout, impair: {loss: {packet: 0}}}
