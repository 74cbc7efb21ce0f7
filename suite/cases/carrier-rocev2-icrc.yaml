# RoCEv2 hosts send no UDP checksum, so the ICRC is all that guards the data.
version: 1
id: carrier-rocev2-icrc
title: A request with a wrong ICRC has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: 0, infiniband.invariant.crc: [auto, bad, auto]}
