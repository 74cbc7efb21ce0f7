# A slow link, a link that is out for a while, and a spine that dies.
version: 1
name: failures
fabric:
  leaf_spine: {leaves: 2, spines: 3, hosts: 3}
  links:
    leaf2-spine3: {rate: 5Gbps}
failures:
  - {link: leaf1-spine1, at: 200us, until: 600us}
  - {node: spine2, at: 800us}
traffic:
  - large_flows: {count: 3, from: h1..h3, to: h4..h6, bytes: 2MB}
