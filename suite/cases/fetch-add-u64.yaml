version: 1
id: fetch-add-u64
title: A u64 sequencer hands out each ticket once
rules: [atomic.order, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - sequencer: {type: u64, sources: 8, requests: 16}
