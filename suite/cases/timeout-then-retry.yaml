version: 1
id: timeout-then-retry
title: A batch that timed out is computed when it is sent again in full
rules: [batch.value, batch.timeout]
section: "6.2"
level: should
scenario:
  traffic:
    - packet: {seq: 0, sources: 2, source: 0, values: 7}
    - reduce: {seq: 0, sources: 2, rounds: 6, values: {by_source: [7, 9]}, start: 2 timeout + slack}
