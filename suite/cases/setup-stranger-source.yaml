version: 1
id: setup-stranger-source
title: A source outside the group has no effect
rules: [sinc.integrity, atomic.order]
section: "5"
level: must
setup:
  groups:
    1: {sources: [0, 1]}
scenario:
  traffic:
    - packet: {op: fetch-add, sources: [0, 9, 1], count: 24}
