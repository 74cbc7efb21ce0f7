# The switch may drop it or forward it; the sound batches show that it still works.
version: 1
id: malformed-short-header
title: A header of 15 bytes gives no result and upsets no other
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {truncate: 15, count: 2}
    - reduce: {rounds: 6, start: 2 timeout}
