traffic:
  - flow: {from: far, to: near, size: 100, source_port: 50001, load: 0.9, count: 26, indicator: leaf}
  - flow: {from: beside, to: near, size: 100, source_port: 50002, load: 0.9, count: 26}
