traffic:
  - sequencer: {group: 1, sources: 2, requests: 3, type: u32}
  - sequencer: {group: 2, sources: 2, requests: 2, type: u64, addend: 0xC0000000, start: 10us}
