version: 1
id: tunnel-geneve-ethernet-batch
title: A batch in Geneve with an inner Ethernet frame is computed and sent on
rules: [batch.value, sinc.done, sinc.checksum]
section: "5"
level: profile
scenario:
  tunnel: geneve-ethernet
  traffic:
    - reduce: {rounds: 8}
    - reduce: {rounds: 4, elements: 800, gap: 4, start: 2 timeout}
