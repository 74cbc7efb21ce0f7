version: 1
id: header-reserved-batch
title: Reserved bits of contributions are ignored, and zero in the result
rules: [sinc.reserved-ignored, sinc.reserved-zero]
section: "7"
level: must
scenario:
  traffic:
    - reduce: {sources: {up_to: 2}, rounds: 8}
    - reduce:
        sources: {up_to: 2}
        rounds: 14
        start: 2 timeout
        fields: {sinc.reserved: [1, 2, 4, 8, 16, 32, 63]}
