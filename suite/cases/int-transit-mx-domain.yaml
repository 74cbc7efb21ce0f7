version: 1
id: int-transit-mx-domain
title: Source-inserted metadata is kept, and is reported as the bits say
rules: [int.unchanged, report.source-data]
section: INT 2.1 §5.9
level: should
role: int-transit
scenario:
  traffic:
    - packet:
        headers: [ip, udp, {int: {mode: mx, domain: 0x5453, ds_instruction: 0x8000, extra_words: 2}}]
        payload: 40
        count: 6
        interval: 500us
        fields: {udp.srcport: {increment: {start: 50000}}}
