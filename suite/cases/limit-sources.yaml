version: 1
id: limit-sources
title: As many sources as the limit allows
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {sources: limit, rounds: 3, elements: 1}
