traffic:
  - sequencer: {sources: 1}
  - packet: {payload: 24, count: 5, start: 10us, fields: {udp.srcport: {increment: {start: 40000}}}}
