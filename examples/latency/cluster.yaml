# The cluster of examples/sim/int.yaml, as the latency controller is told of it.
version: 1
thresholds: [5us, 20us, 80us]
horizon: 400us
alarm: {threshold: 20us, probability: 50%}
nodes:
  h3: {link: 2/0}
  h4: {link: 2/1}
  h5: {link: 3/0, via: [4/2, 5/2]}
  h6: {link: 3/1, via: [4/2, 5/2]}
networks:
  1: {latency_sensitive: true}
  2: {nodes: [h4, h5], slots: 4}
jobs:
  weather: {network: 1, node: h5}
  backup: {network: 2, node: h5}
