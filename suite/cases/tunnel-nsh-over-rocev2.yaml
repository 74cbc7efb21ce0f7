version: 1
id: tunnel-nsh-over-rocev2
title: RoCEv2 is served in NSH over VXLAN-GPE, unless its ICRC is wrong
rules: [batch.value, sinc.checksum, sinc.integrity]
section: "5"
level: profile
scenario:
  tunnel: nsh
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - packet:
        op: fetch-add
        count: 24
        start: 2 timeout
        fields: {infiniband.invariant.crc: [auto, bad, auto]}
