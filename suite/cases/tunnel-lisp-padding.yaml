version: 1
id: tunnel-lisp-padding
title: Padding behind a packet in LISP is not data
rules: [batch.value]
section: "5"
level: profile
scenario:
  tunnel: lisp
  traffic:
    - reduce: {rounds: 8, elements: 1, trailer: 26}
