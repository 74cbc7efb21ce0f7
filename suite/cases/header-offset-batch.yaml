version: 1
id: header-offset-batch
title: Data Offset skips a gap, which the result keeps
rules: [batch.value, sinc.header]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, gap: 12}
