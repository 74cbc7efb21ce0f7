version: 1
id: destination-damaged
title: A damaged contribution is not counted
rules: [sinc.integrity, batch.value]
section: "6"
level: profile
role: destination
scenario:
  carrier: udp
  traffic:
    - reduce:
        sources: 2
        rounds: 10
        impair: {corrupt: {source: 1, round: [2, 7], field: sinc.data}}
