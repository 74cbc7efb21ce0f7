# A frame or more of every header, carrier, tunnel and version. All of them are well formed.
#
#   sinckit gen examples/every-format.yaml -o formats.pcapng
#   sinckit decode formats.pcapng
traffic:
  # SINC's operations and typed values
  - packet: {op: sum, type: i32, values: [1, -2, 3], gap: 4}
  - packet: {op: min, type: u32, elements: 2, loopback: true}
  - packet: {op: max, type: i64, elements: 2}
  - packet: {op: sum, type: u64, values: [18446744073709551615]}
  - packet: {op: sum, type: f32, values: [1.5, -0.1, inf]}
  - packet: {op: sum, type: f16, values: [0.333]}
  - packet: {op: sum, type: bf16, values: [100]}
  - packet: {op: sum, type: f64, values: [2.718281828459045]}
  - packet: {op: xor, elements: 5}
  - packet: {op: fetch-add, type: u32, key: 7, addend: 2}
  - packet: {op: cas, type: u64, key: 7, expected: 1, new: 2, fields: {sinc.done: 1, sinc.result: 1}}
  - packet: {op: gf-sum, fields: {sinc.coefficient: 0x47}}
  - packet: {op: rs-encode, sources: 2, fields: {sinc.parities: 2}}
  - packet: {op: start}
  - packet: {op: end}

  # Its carriers
  - packet: {ip: 6, vlan: [20, 100]}
  - packet: {headers: [ip]}
  - packet: {headers: [ipv6]}
  - packet: {headers: [], trailer: 4}
  - packet: {headers: [ip, udp, bth], op: xor, elements: 5}
  - packet: {headers: [ipv6, udp, bth]}
  - packet: {headers: [ipv6, hop-by-hop, destination-options, routing, udp]}

  # Its tunnels
  - packet: {headers: [ip, udp, vxlan-gpe, nsh, copy, ip, udp], fields: {sinc.copy.done: 1}}
  - packet: {headers: [nsh, copy, ipv6, udp, bth]}
  - packet: {headers: [mpls, mpls, copy, ip, udp]}
  - packet: {headers: [ip, udp, geneve, copy, ip]}
  - packet: {headers: [ipv6, udp, {geneve: {options: [1]}}, copy, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, lisp, ipv6, udp]}

  # Tunnels and mirrors that are only looked through
  - packet: {headers: [ip, udp, vxlan, ethernet, vlan, ip, udp]}
  - packet: {headers: [ip, udp, mpls, ip, udp]}
  - packet: {headers: [mpls, control-word, ethernet, ip, udp]}
  - packet: {headers: [nsh, ip, udp]}
  - packet: {headers: [{nsh: {metadata: [1, 5]}}, ip, udp]}
  - packet: {headers: [ip, {gre: {checksum: true, key: true, seq: true}}, ip, udp]}
  - packet: {headers: [ip, ipv6, udp]}
  - packet: {headers: [ip, gre, {erspan: {type: 1}}, ethernet, ip, udp]}
  - packet: {headers: [ip, gre, {erspan: {type: 2}}, ethernet, ip, udp]}
  - packet: {headers: [ip, gre, {erspan: {type: 3}}, ethernet, ip, udp]}

  # The C-tag and notifications
  - packet: {headers: [tag, ip, udp, bth], vlan: 5, fields: {ccm.tag.cc: 1, ccm.tag.ar_id: 11}}
  - packet: {headers: [{tag: {kind: ipv6}}, ip, tcp], payload: 8, fields: {ccm.tag.ar_ipv6: "2001:db8::b"}}
  - packet: {headers: [ipv4, {tag: {kind: ipv4}}, udp], fields: {ccm.tag.ar_ipv4: 192.0.2.11}}
  - packet: {headers: [ipv6, tag, udp], fields: {ccm.tag.ar_id: 12}}
  - packet: {headers: [ipv6, {tag: {kind: ipv6}}, udp], payload: 8}
  - packet: {headers: [ip, udp, notification], count: 3, fields: {ccm.notify.type: [1, 2, 3]}}
  - packet: {headers: [ip, udp, notification], ip: 6}

  # RoCEv2 and flow control
  - packet: {headers: [ip, udp, bth], payload: 62}
  - packet: {headers: [ip, udp, bth, cnp]}
  - packet: {headers: [pause], trailer: 42}
  - packet: {headers: [pfc], trailer: 26}

  # INT 2.1
  - packet: {headers: [ip, udp, {int: {bitmap: 0xFF81}}], payload: 8}
  - packet: {headers: [ip, udp, int]}
  - packet: {headers: [ip, udp, int, bth]}
  - packet: {headers: [ip, udp, int, tcp], payload: 8}
  - packet: {headers: [ip, udp, {int: {mode: mx}}, ip, udp], payload: 8}
  - packet: {headers: [ipv6, udp, {int: {signal: dscp, hops: 3}}]}
  - packet: {headers: [ip, {tcp: {option_words: 3}}, int], payload: 8}
  - packet: {headers: [ip, tcp, {int: {mode: mx}}], payload: 8}
  - packet: {headers: [ip, gre, int, ip, udp]}
  - packet: {headers: [ip, gre, {int: {mode: mx}}, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, vxlan-gpe, int, {int: {mode: destination}}, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, vxlan-gpe, {int: {mode: mx}}, ip, udp]}
  - packet: {headers: [ip, udp, geneve, int, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, geneve, copy, {int: {mode: mx}}, ip, udp]}
  - packet: {headers: [ip, udp, {int: {hops: 0}}], payload: 8, fields: {p4int.m: 1}}
  - packet:
      headers: [ip, udp, {int: {bitmap: 0x8000, domain: 0x5453, ds_instruction: 0x8000}}]
      payload: 8
      fields: {p4int.hop.ds: "02 00 00 00 00 07 00 00"}
  - packet:
      headers: [ip, udp, {int: {mode: mx, domain: 0xABCD, ds_instruction: 0xC000, extra_words: 2}}]
      payload: 8

  # INT 1.0 and 0.5
  - packet: {headers: [ip, tcp, {int: {version: 1.0, bitmap: 0xFF01}}], payload: 8}
  - packet: {headers: [ip, udp, vxlan-gpe, {int: {version: 1.0}}, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, geneve, {int: {version: 1.0}}, ethernet, ip, udp]}
  - packet: {headers: [ip, tcp, {int: {version: 0.5, bitmap: 0xFF00}}], payload: 8}
  - packet: {headers: [ip, udp, {int: {version: 0.5, signal: port}}]}
  - packet: {headers: [ip, udp, vxlan-gpe, {int: {version: 0.5}}, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, geneve, {int: {version: 0.5}}, ethernet, ip, udp]}

  # Telemetry reports
  - packet: {headers: [ip, udp, report, ethernet, ip, udp, int]}
  - packet: {headers: [ip, udp, {report: {metadata: 0x7F81, keep: 80}}, ip, udp, int], payload: 100}
  - packet: {headers: [ip, udp, {report: {metadata: 0x5000, ds_words: 1, tlv: true}}, ipv6, tcp], payload: 8}
  - packet: {headers: [ip, udp, {report: {metadata: 0x2000, count: 3}}, ip, udp, {int: {mode: mx}}], payload: 4}
  - packet: {headers: [ip, udp, {report: {metadata: 0x0001}}], payload: 0, fields: {p4report.d: 1}}
  - packet: {headers: [ip, udp, report], payload: 8}
  - packet: {headers: [ip, udp, {report: {tlv: true}}], payload: 8}
  - packet: {headers: [ip, udp, {report: {version: 1.0, metadata: 0x3F}}, ip, tcp, {int: {version: 1.0}}], payload: 8}
  - packet: {headers: [ip, udp, {report: {version: 0.5}}, ethernet, ip, udp, {int: {version: 0.5}}], payload: 8}
  - packet: {headers: [ip, udp, {report: {version: 0.5, metadata: 1}}, ethernet, ip, udp]}
  - packet: {headers: [ip, udp, {report: {version: 0.5, metadata: 2}}, ethernet, ip, udp]}
