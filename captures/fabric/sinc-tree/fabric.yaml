version: 1
name: ''
groups:
  7:
    sources:
    - 1
    - 2
    - 3
    - 4
    registers: []
    tree:
      leaf1:
        children:
        - 1
        - 2
        - 10001
      leaf2:
        id: 10001
        children:
        - 3
        - 4
topology:
  nodes:
    h1:
      kind: host
      id: 5
      addresses:
      - 10.0.0.1
      - fd00::1
      mac: 02:fa:00:00:00:05
    h2:
      kind: host
      id: 6
      addresses:
      - 10.0.0.2
      - fd00::2
      mac: 02:fa:00:00:00:06
    h3:
      kind: host
      id: 7
      addresses:
      - 10.0.0.3
      - fd00::3
      mac: 02:fa:00:00:00:07
    h4:
      kind: host
      id: 8
      addresses:
      - 10.0.0.4
      - fd00::4
      mac: 02:fa:00:00:00:08
    h5:
      kind: host
      id: 9
      addresses:
      - 10.0.0.5
      - fd00::5
      mac: 02:fa:00:00:00:09
    h6:
      kind: host
      id: 10
      addresses:
      - 10.0.0.6
      - fd00::6
      mac: 02:fa:00:00:00:0a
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
    leaf3:
      kind: switch
      id: 3
      addresses:
      - 10.255.0.3
      - fd00:ff::3
      mac: 02:fa:00:00:00:03
    spine1:
      kind: switch
      id: 4
      addresses:
      - 10.255.0.4
      - fd00:ff::4
      mac: 02:fa:00:00:00:04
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
    - h5
    - leaf3
    rate: 10Gbps
    delay: 1us
    mtu: 9000
  - ends:
    - h6
    - leaf3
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
  - ends:
    - leaf3
    - spine1
    rate: 10Gbps
    delay: 1us
    mtu: 9000
