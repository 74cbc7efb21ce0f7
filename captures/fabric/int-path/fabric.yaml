version: 1
name: ''
groups: {}
topology:
  nodes:
    h1:
      kind: host
      id: 4
      addresses:
      - 10.0.0.1
      - fd00::1
      mac: 02:fa:00:00:00:04
    h2:
      kind: host
      id: 5
      addresses:
      - 10.0.0.2
      - fd00::2
      mac: 02:fa:00:00:00:05
    h3:
      kind: host
      id: 6
      addresses:
      - 10.0.0.3
      - fd00::3
      mac: 02:fa:00:00:00:06
    h4:
      kind: host
      id: 7
      addresses:
      - 10.0.0.4
      - fd00::4
      mac: 02:fa:00:00:00:07
    leaf1:
      kind: switch
      id: 1
      addresses:
      - 10.255.0.1
      - fd00:ff::1
      mac: 02:fa:00:00:00:01
    leaf2:
      kind: switch
      id: 2
      addresses:
      - 10.255.0.2
      - fd00:ff::2
      mac: 02:fa:00:00:00:02
    spine1:
      kind: switch
      id: 3
      addresses:
      - 10.255.0.3
      - fd00:ff::3
      mac: 02:fa:00:00:00:03
  links:
  - ends:
    - h1
    - leaf1
    rate: 10Gbps
    delay: 1us
    mtu: 9000
  - ends:
    - h2
    - leaf1
    rate: 10Gbps
    delay: 1us
    mtu: 9000
  - ends:
    - h3
    - leaf2
    rate: 10Gbps
    delay: 1us
    mtu: 9000
  - ends:
    - h4
    - leaf2
    rate: 10Gbps
    delay: 1us
    mtu: 9000
  - ends:
    - leaf1
    - spine1
    rate: 10Gbps
    delay: 1us
    mtu: 9000
  - ends:
    - leaf2
    - spine1
    rate: 10Gbps
    delay: 1us
    mtu: 9000
int:
  version: 2.1
  mode: md
  signal: port
  instructions: 61440
  domain: 0
  ds_instruction: 0
  hops: 8
  watch: []
  sample: 1
  clone: false
  sources: []
  sinks: []
  bystanders: []
  reports:
    collector: 10.0.0.4
    quote: 128
    intermediate: false
    drops: true
