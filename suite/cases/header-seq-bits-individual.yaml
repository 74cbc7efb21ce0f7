version: 1
id: header-seq-bits-individual
title: Requests whose SeqNums differ only in their high bits are no repeats
rules: [atomic.order]
section: "7"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 12, fields: {sinc.seq: {increment: {step: 0x10000}}}}
