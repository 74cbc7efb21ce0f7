version: 1
id: timeout-straggler
title: A contribution that comes after the timeout is forwarded too
rules: [batch.timeout, sinc.lost, sinc.unchanged]
section: "6.2"
level: should
scenario:
  traffic:
    - reduce:
        sources: 3
        rounds: 6
        impair: {straggler: {source: 2, round: 5, delay: 2 timeout + slack}}
