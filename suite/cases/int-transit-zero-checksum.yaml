version: 1
id: int-transit-zero-checksum
title: A UDP checksum of zero stays zero
rules: [int.checksum-update]
section: INT 2.1 §5.6
level: must
role: int-transit
scenario:
  traffic:
    - int: {fields: {udp.checksum: 0}, count: 6, interval: 500us}
