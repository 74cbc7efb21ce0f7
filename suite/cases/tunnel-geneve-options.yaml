version: 1
id: tunnel-geneve-options
title: The copy is found behind other Geneve options
rules: [batch.value]
section: "5"
level: profile
scenario:
  traffic:
    - packet:
        headers: [ip, udp, {geneve: {options: [0, 4]}}, copy, ip, udp]
        sources: 2
        count: 16
