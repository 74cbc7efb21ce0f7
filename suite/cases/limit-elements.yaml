version: 1
id: limit-elements
title: As many elements as the limit allows
rules: [batch.value]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 6, per_packet: limit}
