version: 1
id: destination-repeats
title: A contribution that comes twice is counted once
rules: [batch.value, batch.once]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - reduce: {rounds: 8, impair: {duplicate: {source: [0, 3]}}}
