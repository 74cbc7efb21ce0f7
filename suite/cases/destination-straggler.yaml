version: 1
id: destination-straggler
title: A batch is finished although a source comes long after the switch's timeout
rules: [batch.value, sinc.lost]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce: {rounds: 4, impair: {straggler: {source: 1, delay: 0.1 retain}}}
