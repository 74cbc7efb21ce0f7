version: 1
id: destination-batch
title: A batch that the switch forwarded is finished
rules: [batch.value, batch.complete, sinc.done]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce: {rounds: 12, impair: {reorder: 40%}}
