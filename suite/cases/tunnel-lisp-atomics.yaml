version: 1
id: tunnel-lisp-atomics
title: Locks in LISP are granted in order
rules: [atomic.order, sinc.checksum]
section: "4"
level: profile
scenario:
  tunnel: lisp
  traffic:
    - lock: {requests: 16, keys: 2}
