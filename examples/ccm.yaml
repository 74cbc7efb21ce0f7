# The neighbours of a CCM switch in its default lab, whose links carry 100 Mbit/s.
traffic:
  # An incast at the host `near`
  - flow: {from: far, to: near, indicator: leaf, count: 500, rate: 80Mbps}
  - flow: {from: beside, to: near, count: 500, rate: 80Mbps}
  # A flow with two paths, which a switch downstream asks to have moved
  - flow: {from: near, to: far, count: 200, rate: 10Mbps}
  - notify: {from: spine1, to: device, kind: upstream, about: [near, far], start: 20ms}
