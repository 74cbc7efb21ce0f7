# Port 0 faces a host, port 1 a switch with a host behind it, and ports 2 and 3 are two equal paths to a third host.
device: device
nodes:
  device: {id: 1, mac: "02:00:00:00:ff:01", addresses: [10.0.255.1, "fd00:ff::1"]}
  side: {id: 2, mac: "02:00:00:00:ff:02", addresses: [10.0.255.2, "fd00:ff::2"]}
  spine1: {id: 3, mac: "02:00:00:00:ff:03", addresses: [10.0.255.3, "fd00:ff::3"]}
  spine2: {id: 4, mac: "02:00:00:00:ff:04", addresses: [10.0.255.4, "fd00:ff::4"]}
  leaf: {id: 5, mac: "02:00:00:00:ff:05", addresses: [10.0.255.5, "fd00:ff::5"]}
  near: {kind: host, mac: "02:00:00:00:01:01", addresses: [10.0.1.1, "fd00:1::1"]}
  beside: {kind: host, mac: "02:00:00:00:02:01", addresses: [10.0.2.1, "fd00:2::1"]}
  far: {kind: host, mac: "02:00:00:00:03:01", addresses: [10.0.3.1, "fd00:3::1"]}
links:
  - {ends: [device, near], rate: 100Mbps}
  - {ends: [device, side], rate: 100Mbps}
  - {ends: [device, spine1], rate: 100Mbps}
  - {ends: [device, spine2], rate: 100Mbps}
  - {ends: [side, beside]}
  - {ends: [spine1, leaf]}
  - {ends: [spine2, leaf]}
  - {ends: [leaf, far]}
