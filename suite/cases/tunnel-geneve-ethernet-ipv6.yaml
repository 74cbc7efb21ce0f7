version: 1
id: tunnel-geneve-ethernet-ipv6
title: IPv6 hosts are served in Geneve with an inner Ethernet frame
rules: [batch.value, atomic.order, sinc.checksum]
section: "5"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {rounds: 8, ip: 6}
    - sequencer: {requests: 6, ip: 6, loopback: true, start: 2 timeout}
