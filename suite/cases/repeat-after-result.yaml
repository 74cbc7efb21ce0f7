version: 1
id: repeat-after-result
title: A contribution comes again after its result
rules: [batch.value, sinc.spurious]
section: "6.2"
level: profile
scenario:
  traffic:
    - reduce:
        sources: 2
        rounds: 8
        loopback: true
        impair: {duplicate: {source: 1, round: 6, delay: 0.5 retain}}
