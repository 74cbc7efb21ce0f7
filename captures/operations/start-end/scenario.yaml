traffic:
  - sequencer: {sources: 2, requests: 2, control: [start, end], interval: 5us}
  - sequencer: {sources: 2, requests: 1, control: [start], interval: 5us, start: 1ms}
  - packet: {sources: 2, source: 0, start: 2ms}
  - packet: {op: end, start: 3ms}
