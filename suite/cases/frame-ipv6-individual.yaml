version: 1
id: frame-ipv6-individual
title: Requests over IPv6 are answered
rules: [atomic.order, sinc.checksum]
section: "5"
level: must
scenario:
  traffic:
    - sequencer: {requests: 6, ip: 6, loopback: true}
