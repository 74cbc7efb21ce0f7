version: 1
id: gf-sum-coefficients
title: Every coefficient from 0 to 255 multiplies
rules: [batch.value]
level: profile
scenario:
  traffic:
    - packet:
        op: gf-sum
        sources: 4
        count: 256
        fields: {sinc.coefficient: {increment: {}}, sinc.chunk: random}
