version: 1
id: fetch-add-groups
title: Groups do not share a register
rules: [atomic.order]
section: "7"
level: must
scenario:
  traffic:
    - sequencer: {group: 1, requests: 6}
    - sequencer: {group: 2, requests: 6, addend: 100}
