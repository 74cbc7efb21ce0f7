version: 1
id: xor-bytes
title: XOR of a length that is neither even nor whole words
rules: [batch.value, sinc.executes, sinc.checksum]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {op: xor, rounds: 16, elements: 31}
