version: 1
id: mixed-bad-network
title: Loss, repeats and reordering on the way in
rules: [batch.value, atomic.order, sinc.lost]
section: "6"
level: must
scenario:
  traffic:
    - reduce: {group: 1, rounds: 60, interval: 0.02 timeout}
    - sequencer: {group: 2, requests: 60, interval: 0.02 timeout}
  impair: {loss: 2%, duplicate: 3%, reorder: 10%}
