version: 1
id: gf-sum-one-source
title: A single chunk is scaled
rules: [batch.value]
level: profile
scenario:
  traffic:
    - packet:
        op: gf-sum
        count: 16
        fields: {sinc.coefficient: [2, 0x8E, 255], sinc.chunk: random}
