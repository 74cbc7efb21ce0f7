version: 1
id: mixed-use-cases
title: The three use cases at once
rules: [batch.value, atomic.order]
section: "3"
level: must
scenario:
  traffic:
    - reduce: {group: 1, rounds: 50, elements: 32, loopback: true}
    - sequencer: {group: 2, requests: 50}
    - lock: {group: 3, requests: 50, keys: 4}
