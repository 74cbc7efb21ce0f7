traffic:
  - flow: {from: near, to: far, size: 32, interval: 0.1 hold, duration: 3 hold}
  - notify: {from: leaf, to: device, kind: upstream, about: [near, far], start: 1.55 hold, count: 5, interval: 0.2 hold}
