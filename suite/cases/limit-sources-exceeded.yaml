version: 1
id: limit-sources-exceeded
title: One source more than the limit is forwarded
rules: [sinc.unchanged, sinc.lost]
section: "8"
level: should
beyond_limits: true
scenario:
  traffic:
    - reduce: {sources: limit + 1, elements: 1}
