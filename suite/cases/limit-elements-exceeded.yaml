version: 1
id: limit-elements-exceeded
title: One element more than the limit is forwarded
rules: [sinc.unchanged, sinc.lost]
section: "8"
level: should
beyond_limits: true
scenario:
  traffic:
    - reduce: {rounds: 2, per_packet: limit + 1}
