version: 1
name: ''
groups: {}
topology:
  nodes:
    A:
      kind: host
      id: 7
      addresses:
      - 10.0.0.1
      - fd00::1
      mac: 02:fa:00:00:00:07
    B:
      kind: host
      id: 8
      addresses:
      - 10.0.0.2
      - fd00::2
      mac: 02:fa:00:00:00:08
    C:
      kind: host
      id: 9
      addresses:
      - 10.0.0.3
      - fd00::3
      mac: 02:fa:00:00:00:09
    L1:
      kind: switch
      id: 1
      addresses:
      - 10.255.0.1
      - fd00:ff::1
      mac: 02:fa:00:00:00:01
    L2:
      kind: switch
      id: 2
      addresses:
      - 10.255.0.2
      - fd00:ff::2
      mac: 02:fa:00:00:00:02
    L3:
      kind: switch
      id: 3
      addresses:
      - 10.255.0.3
      - fd00:ff::3
      mac: 02:fa:00:00:00:03
    M2:
      kind: switch
      id: 4
      addresses:
      - 10.255.0.4
      - fd00:ff::4
      mac: 02:fa:00:00:00:04
    S1:
      kind: switch
      id: 5
      addresses:
      - 10.255.0.5
      - fd00:ff::5
      mac: 02:fa:00:00:00:05
    S2:
      kind: switch
      id: 6
      addresses:
      - 10.255.0.6
      - fd00:ff::6
      mac: 02:fa:00:00:00:06
    X:
      kind: host
      id: 10
      addresses:
      - 10.0.0.4
      - fd00::4
      mac: 02:fa:00:00:00:0a
    Y:
      kind: host
      id: 11
      addresses:
      - 10.0.0.5
      - fd00::5
      mac: 02:fa:00:00:00:0b
  links:
  - ends:
    - A
    - L1
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - L1
    - L2
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - L1
    - M2
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - L2
    - S1
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - L2
    - S2
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - M2
    - S1
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - M2
    - S2
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - X
    - S1
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - S1
    - L3
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - S2
    - L3
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - L3
    - B
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - C
    - L3
    rate: 10Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - L3
    - Y
    rate: 10Mbps
    delay: 1us
    mtu: 9000
congestion:
  mode: coordinated
  queue: 1MB
  host:
    payload: 64B
    window: 2MB
    patience: 100us
    timeout: 100ms
    cnp_interval: 2ms
    increase_interval: 55us
