version: 1
id: control-start-end
title: A batch operation between `start` and `end`
rules: [batch.value, sinc.done]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8, control: [start, end]}
