# Regular traffic, which a tester sends as one flow for each source.
#
#   sinckit gen examples/otg.yaml --otg flows.json
traffic:
  - reduce:
      group: 7
      sources: 4
      rounds: 1000
      values: {by_source: [[1, 2, 3, 4], [10, 20, 30, 40], [-5, 0, 5, 10], [7, 7, 7, 7]]}
  - sequencer: {group: 8, sources: 2, requests: 500, rate: 250kpps}
