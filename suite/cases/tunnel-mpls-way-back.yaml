version: 1
id: tunnel-mpls-way-back
title: An L=1 result takes the setup's label for the way back
rules: [sinc.loopback]
section: "7"
level: profile
setup:
  way_back: {mpls_label: 4711}
scenario:
  tunnel: mpls
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, start: 2 timeout}
