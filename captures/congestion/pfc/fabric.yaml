version: 1
name: ''
groups: {}
topology:
  nodes:
    A:
      kind: host
      id: 2
      addresses:
      - 10.0.0.1
      - fd00::1
      mac: 02:fa:00:00:00:02
    B:
      kind: host
      id: 3
      addresses:
      - 10.0.0.2
      - fd00::2
      mac: 02:fa:00:00:00:03
    C:
      kind: host
      id: 4
      addresses:
      - 10.0.0.3
      - fd00::3
      mac: 02:fa:00:00:00:04
    S:
      kind: switch
      id: 1
      addresses:
      - 10.255.0.1
      - fd00:ff::1
      mac: 02:fa:00:00:00:01
  links:
  - ends:
    - A
    - S
    rate: 100Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - B
    - S
    rate: 100Mbps
    delay: 1us
    mtu: 9000
  - ends:
    - S
    - C
    rate: 100Mbps
    delay: 1us
    mtu: 9000
congestion:
  mode: coordinated
  queue: 1MB
  pfc:
    xoff: 1kB
    xon: 500B
    priority: 3
  host:
    payload: 64B
    window: 2MB
    patience: 100us
    timeout: 10ms
    cnp_interval: 50us
    increase_interval: 55us
