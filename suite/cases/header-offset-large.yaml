version: 1
id: header-offset-large
title: A gap of more bytes than a byte counts
rules: [batch.value, sinc.header]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, gap: 1100}
