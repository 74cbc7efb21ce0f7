version: 1
id: tunnel-lisp-short-header
title: A header of 15 bytes in LISP gives no result
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  tunnel: lisp
  traffic:
    - packet: {headers: [ip, udp, lisp, ip, udp], truncate: 15, count: 2}
    - reduce: {rounds: 6, start: 2 timeout}
