version: 1
id: tree-root-registers
title: The root executes `fetch-add` for the hosts
rules: [atomic.order]
section: "6.1"
level: profile
setup:
  groups:
    1:
      tree: {root: {children: [100, 101]}}
scenario:
  traffic:
    - sequencer: {sources: 4, requests: 3}
