version: 1
id: tunnel-nsh-ethernet-batch
title: A batch in NSH over Ethernet is computed and sent on
rules: [batch.value, sinc.done, sinc.checksum]
section: "5"
level: profile
scenario:
  tunnel: nsh-ethernet
  traffic:
    - reduce: {rounds: 8}
    - reduce: {rounds: 4, elements: 800, gap: 4, start: 2 timeout}
