traffic:
  - flow: {from: far, to: beside, size: 100, source_port: 50001, indicator: leaf, load: 0.9, count: 26}
  - flow: {from: far, to: beside, size: 100, source_port: 50002, indicator: leaf, load: 0.9, count: 26, port: 3}
