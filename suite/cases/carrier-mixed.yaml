version: 1
id: carrier-mixed
title: One batch takes its sources from several carriers
rules: [batch.value, sinc.loopback]
section: "6.2"
level: profile
scenario:
  traffic:
    - packet: {carrier: udp, seq: 0, sources: 4, source: 0, count: 8, loopback: true}
    - packet: {carrier: ip, seq: 0, sources: 4, source: 1, count: 8, loopback: true}
    - packet: {carrier: ethernet, seq: 0, sources: 4, source: 2, count: 8, loopback: true}
    - packet: {carrier: rocev2, seq: 0, sources: 4, source: 3, count: 8, loopback: true}
