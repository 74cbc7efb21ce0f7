version: 1
id: loopback-many-sources
title: With L=1 each of 300 sources, or of the limit, gets the result
rules: [sinc.loopback]
section: "7"
level: should
scenario:
  traffic:
    - reduce: {sources: {up_to: 300}, rounds: 2, elements: 2, loopback: true}
