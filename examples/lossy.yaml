# A bad network: a correct switch still passes, by handing batches back to the hosts.
seed: 7
traffic:
  - reduce:
      group: 7
      sources: 8
      rounds: 400
      impair:
        straggler: {source: 3, round: 100, delay: 2 timeout}
  - sequencer: {group: 8, sources: 4, requests: 200}
impair:
  loss: 0.5%
  duplicate: 1%
  reorder: 5%
  corrupt: 0.2%
