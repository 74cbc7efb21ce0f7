version: 1
id: setup-stranger-group
title: A group outside the setup is forwarded
rules: [sinc.integrity, sinc.unchanged]
section: "8"
level: profile
setup:
  groups:
    1: {}
scenario:
  traffic:
    - reduce: {group: 2, rounds: 4}
    - reduce: {group: 1, rounds: 8}
