traffic:
  - reduce: {group: 1, sources: 3, elements: 2, interval: 5us, impair: {duplicate: {packet: 0, delay: 1us}}}
  - sequencer: {group: 2, sources: 1, requests: 2, interval: 5us, start: 20us, impair: {duplicate: {packet: 0, delay: 1us}}}
