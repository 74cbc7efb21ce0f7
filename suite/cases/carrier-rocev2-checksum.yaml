# The ICRC leaves both out, so it is right.
version: 1
id: carrier-rocev2-checksum
title: A RoCEv2 request with a wrong IP or UDP checksum has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - packet:
        op: fetch-add
        count: 24
        fields: {udp.checksum: [auto, bad, auto, auto], ip.checksum: [auto, auto, auto, bad]}
