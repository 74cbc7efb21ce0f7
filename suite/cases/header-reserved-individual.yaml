version: 1
id: header-reserved-individual
title: Reserved bits of a request are ignored, and zero in the result
rules: [sinc.reserved-ignored, sinc.reserved-zero]
section: "7"
level: must
scenario:
  traffic:
    - packet: {op: fetch-add, count: 128, fields: {sinc.reserved: {increment: {}}}}
