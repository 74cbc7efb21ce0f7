traffic:
  - erasure: {task: read, group: 1, sources: 4, parities: 2, lost: 1, chunk: 20}
  - erasure: {task: repair, group: 2, sources: 4, parities: 2, lost: 4, chunk: 20, start: 10us}
