version: 1
id: carrier-ip-ipv6
title: IPv6 hosts are served straight over IP
rules: [batch.value, atomic.order, sinc.checksum]
section: "5"
level: profile
scenario:
  carrier: ip
  traffic:
    - reduce: {rounds: 8, ip: 6}
    - sequencer: {requests: 6, ip: 6, loopback: true, start: 2 timeout}
