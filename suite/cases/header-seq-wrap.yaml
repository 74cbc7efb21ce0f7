version: 1
id: header-seq-wrap
title: SeqNum wraps in a run of batches
rules: [batch.value, sinc.lost]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {seq: 0xFFFFFFFA, rounds: 12}
