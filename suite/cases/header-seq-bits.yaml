version: 1
id: header-seq-bits
title: Batches whose SeqNums differ only in their high bits stay apart
rules: [batch.value]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {seq: 0x00000005, rounds: 6}
    - reduce: {seq: 0x00010005, rounds: 6}
    - reduce: {seq: 0x80000005, rounds: 6}
