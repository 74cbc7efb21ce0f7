version: 1
id: setup-registers
title: A register starts from the value that the setup gives
rules: [atomic.order]
section: "6.1"
level: profile
setup:
  groups:
    1:
      registers:
        - {key: 3, type: u32, value: 1000}
scenario:
  traffic:
    - sequencer: {type: u32, requests: 6, key: [3, 4]}
