version: 1
id: carrier-rocev2-marking
title: The fields that the ICRC leaves out may hold anything
rules: [batch.value, sinc.checksum]
section: "5"
level: profile
scenario:
  carrier: rocev2
  traffic:
    - reduce:
        rounds: 8
        fields:
          ip.dsfield.dscp: [26, 46]
          ip.dsfield.ecn: [1, 2, 3]
          ip.ttl: [9, 255]
          roce.fecn: [0, 1]
