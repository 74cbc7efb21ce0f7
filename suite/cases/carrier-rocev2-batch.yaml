version: 1
id: carrier-rocev2-batch
title: A batch over RoCEv2 is computed and sent on
rules: [batch.value, sinc.done, sinc.checksum]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8}
    - reduce: {rounds: 4, elements: 800, gap: 4, start: 2 timeout}
