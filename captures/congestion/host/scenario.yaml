around: ccm-host
traffic:
  - read: {from: far, to: near, bytes: 32, interval: 0.5 react, duration: 10 react}
  - notify: {from: leaf, to: near, kind: cc, about: [near, far], start: 1.25 react}
  - notify: {from: leaf, to: near, kind: release, about: [near, far], start: 5.25 react}
