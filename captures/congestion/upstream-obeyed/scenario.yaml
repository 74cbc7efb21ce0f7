traffic:
  - flow: {from: near, to: far, size: 32, interval: 0.25 react, duration: 2 hold + 4 react}
  - notify: {from: leaf, to: device, kind: upstream, about: [near, far], start: 2 hold + react}
