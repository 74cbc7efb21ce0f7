version: 1
id: repeat-before-complete
title: A contribution that comes twice counts once
rules: [batch.value, batch.once, batch.complete]
section: "6.2"
level: must
scenario:
  traffic:
    - reduce:
        sources: 3
        rounds: 12
        interval: 0.1 timeout
        impair: {duplicate: {source: 0, delay: 0.05 timeout}}
