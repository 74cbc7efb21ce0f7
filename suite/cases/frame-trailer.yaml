version: 1
id: frame-trailer
title: Bytes after the IP packet are not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 8}
