version: 1
id: tunnel-nsh-way-back
title: An L=1 result takes the setup's service path for the way back
rules: [sinc.loopback]
section: "7"
level: profile
setup:
  way_back: {nsh_spi: 4711}
scenario:
  tunnel: nsh
  traffic:
    - reduce: {rounds: 8, loopback: true}
    - sequencer: {requests: 6, start: 2 timeout}
