# The switch may drop it or forward it; the sound batches show that it still works.
version: 1
id: malformed-no-sources
title: A batch of zero sources gives no result and upsets no other
rules: [sinc.spurious, batch.value]
section: "6.1"
level: profile
scenario:
  traffic:
    - packet: {fields: {sinc.sources: 0}}
    - reduce: {rounds: 6, start: 2 timeout}
