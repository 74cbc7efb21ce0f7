version: 1
id: frame-any-marking
title: DSCP, ECN, TTL and IP ID make no difference
rules: [batch.value]
section: "5"
level: must
scenario:
  traffic:
    - reduce:
        rounds: 16
        fields: {ip.dsfield.dscp: random, ip.dsfield.ecn: random, ip.ttl: [9, 255], ip.id: random}
