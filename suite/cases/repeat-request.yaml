version: 1
id: repeat-request
title: A request that is sent twice comes out twice
rules: [atomic.order, sinc.lost]
section: "6.1"
level: should
scenario:
  traffic:
    - sequencer:
        sources: 2
        requests: 12
        interval: 10us
        impair: {duplicate: {source: 0, delay: 5us}}
