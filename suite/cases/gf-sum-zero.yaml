version: 1
id: gf-sum-zero
title: Coefficients of 0 give a chunk of zeros
rules: [batch.value]
level: profile
scenario:
  traffic:
    - packet: {op: gf-sum, sources: 2, count: 16, fields: {sinc.coefficient: 0, sinc.chunk: random}}
