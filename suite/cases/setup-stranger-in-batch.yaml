version: 1
id: setup-stranger-in-batch
title: A source outside the group does not complete a batch
rules: [sinc.integrity, sinc.lost]
section: "5"
level: must
setup:
  groups:
    1: {sources: [0, 1]}
scenario:
  traffic:
    - reduce: {sources: [0, 9], rounds: 2, interval: 0.6 timeout}
    - reduce: {sources: 2, rounds: 6, start: 4 timeout}
