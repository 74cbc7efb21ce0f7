version: 1
id: destination-incomplete
title: A batch that never completes gives the application nothing
rules: [batch.value, batch.complete]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce:
        sources: 4
        rounds: 8
        interval: 0.01 timeout
        impair: {loss: {source: 3, round: [2, 5]}}
    # It keeps a live tester listening until the destination has given the batch up.
    - reduce: {start: retain + slack}
