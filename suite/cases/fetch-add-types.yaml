version: 1
id: fetch-add-types
title: The u32 and the u64 register of a key are two
rules: [atomic.order]
section: "6.1"
level: profile
scenario:
  traffic:
    - sequencer: {type: u32, requests: 6}
    - sequencer: {type: u64, requests: 6, addend: 100}
