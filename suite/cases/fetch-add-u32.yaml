version: 1
id: fetch-add-u32
title: A u32 sequencer hands out each ticket once
rules: [atomic.order, sinc.executes]
section: "4"
level: must
scenario:
  traffic:
    - sequencer: {type: u32, sources: 8, requests: 16}
