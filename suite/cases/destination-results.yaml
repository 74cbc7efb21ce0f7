version: 1
id: destination-results
title: A result that the switch computed reaches the application as it is
rules: [sinc.unchanged, sinc.lost]
section: "6"
level: profile
role: destination
scenario:
  traffic:
    - packet: {sources: 4, source: 3, count: 24, fields: {sinc.done: 1}}
    - packet:
        op: fetch-add
        count: 24
        fields: {sinc.done: 1, sinc.result: {increment: {start: 100}}}
