# The same workloads on each carrier and in each tunnel, over a network that loses a little.
traffic:
  - reduce: {group: 1, rounds: 50, carrier: rocev2, type: f32, mtu: 1500, loopback: true}
  - sequencer: {group: 2, requests: 50, carrier: ip, ip: 6}
  - lock: {group: 3, requests: 50, carrier: ethernet, vlan: 30}

  - reduce: {group: 4, rounds: 50, tunnel: nsh, carrier: rocev2}
  - lock: {group: 5, requests: 50, tunnel: nsh-ethernet, loopback: true}
  - reduce: {group: 6, rounds: 50, tunnel: {kind: mpls, labels: [100, 200]}}
  - erasure:
      group: 7
      stripes: 50
      tunnel: {kind: geneve, ingress: "2001:db8::3", egress: "2001:db8::4", vni: 4711}
  - sequencer: {group: 8, requests: 50, tunnel: geneve-ethernet, loopback: true}
  - reduce: {group: 9, rounds: 50, tunnel: lisp, ip: 6}
impair:
  loss: 0.5%
  duplicate: 1%
