version: 1
id: int-transit-unknown-domain
title: An unknown domain's words are all ones, or nothing is pushed
rules: [int.unchanged]
section: INT 2.1 §5.8
level: must
role: int-transit
scenario:
  traffic:
    - packet:
        headers: [ip, udp, {int: {bitmap: 0x8000, domain: 0x0BAD, ds_instruction: 0x8000, hop_words: 3, hops: 1}}]
        payload: 40
        count: 6
        interval: 500us
        fields: {udp.srcport: {increment: {start: 50000}}, p4int.hop.node_id: 101}
