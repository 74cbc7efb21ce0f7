version: 1
id: carrier-rocev2-way-back
title: An L=1 result takes the setup's queue pair for the way back
rules: [sinc.loopback]
section: "7"
level: profile
setup:
  way_back: {queue_pair: 4711}
scenario:
  carrier: rocev2
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, start: 2 timeout}
