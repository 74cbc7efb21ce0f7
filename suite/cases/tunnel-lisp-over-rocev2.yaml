version: 1
id: tunnel-lisp-over-rocev2
title: RoCEv2 is served in LISP, unless its ICRC is wrong
rules: [batch.value, sinc.checksum, sinc.integrity]
section: "5"
level: profile
scenario:
  tunnel: lisp
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - packet:
        op: fetch-add
        count: 24
        start: 2 timeout
        fields: {infiniband.invariant.crc: [auto, bad, auto]}
