# RS(6,3) in the network. The three entries work on the same 20 stripes of 4 KiB chunks.
traffic:
  # Encode and send: six nodes send their chunks, and the switch sends three parities on.
  - erasure: {task: write, group: 1, sources: 6, parities: 3, stripes: 20, chunk: 4096}

  # Receive and decode: node 2 is down, so six others send, and the reader gets chunk 2.
  - erasure:
      {task: read, group: 2, sources: 6, parities: 3, stripes: 20, chunk: 4096, lost: 2, start: 1ms}

  # Receive, combine and send on: a data chunk and a parity are rebuilt over three hops, which are
  # the groups 10, 11 and 12. No link carries more than one chunk for each that is rebuilt.
  - erasure:
      task: repair
      group: 10
      sources: 6
      parities: 3
      stripes: 20
      chunk: 4096
      lost: [2, 7]
      per_hop: 2
      start: 2ms
