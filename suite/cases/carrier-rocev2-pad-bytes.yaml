version: 1
id: carrier-rocev2-pad-bytes
title: The pad bytes of RoCEv2 are not data
rules: [batch.value, sinc.checksum]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce: {op: xor, rounds: 4, elements: 5}
    - reduce: {op: xor, rounds: 4, elements: 6, start: 1 timeout}
    - reduce: {op: xor, rounds: 4, elements: 7, start: 2 timeout}
