version: 1
id: header-offset-odd
title: The data need not be aligned
rules: [batch.value, sinc.header]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {rounds: 8, gap: 3}
