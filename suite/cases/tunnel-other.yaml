version: 1
id: tunnel-other
title: SINC in plain VXLAN or GRE is not acted on
rules: [transit.unchanged]
section: "5"
level: profile
scenario:
  traffic:
    - reduce: {rounds: 8}
    - packet: {headers: [ip, udp, vxlan, ethernet, ip, udp], count: 6}
    - packet: {headers: [ip, gre, ip, udp], count: 6}
