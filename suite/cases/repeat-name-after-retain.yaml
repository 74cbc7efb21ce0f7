version: 1
id: repeat-name-after-retain
title: A SeqNum is free for other data after `retain`
rules: [batch.value]
section: "7"
level: profile
scenario:
  traffic:
    - reduce: {seq: 0, rounds: 6}
    - reduce: {seq: 0, rounds: 6, start: 2 retain + timeout + slack}
