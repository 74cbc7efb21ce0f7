# The one port faces a switch, with another host behind it.
device: near
nodes:
  near: {kind: host, mac: "02:00:00:00:01:01", addresses: [10.0.1.1, "fd00:1::1"]}
  leaf: {id: 5, mac: "02:00:00:00:ff:05", addresses: [10.0.255.5, "fd00:ff::5"]}
  far: {kind: host, mac: "02:00:00:00:03:01", addresses: [10.0.3.1, "fd00:3::1"]}
links:
  - {ends: [near, leaf], rate: 100Mbps}
  - {ends: [leaf, far]}
