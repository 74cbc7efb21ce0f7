version: 1
id: xor-one-byte
title: XOR of a single byte
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: xor, rounds: 12, elements: 1}
