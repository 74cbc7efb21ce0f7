traffic:
  - reduce: {op: xor, sources: 3, elements: 1, start: 0us}
  - reduce: {op: xor, sources: 3, elements: 7, start: 10us}
  - reduce: {op: xor, sources: 3, elements: 16, start: 20us}
