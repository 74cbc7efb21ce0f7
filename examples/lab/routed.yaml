# A device that routes between three ports, as `make lab` builds it. The last faces the destination.
name: routed lab
ports:
  - interface: left
    ipv4: {addresses: 198.18.1.10-198.18.1.99, gateway: 198.18.1.1}
    ipv6: {addresses: "2001:2:0:1::10-2001:2:0:1::99", gateway: "2001:2:0:1::1"}
  - interface: middle
    ipv4: {addresses: 198.18.2.10-198.18.2.99, gateway: 198.18.2.1}
    ipv6: {addresses: "2001:2:0:2::10-2001:2:0:2::99", gateway: "2001:2:0:2::1"}
  - interface: right
    ipv4: {addresses: 198.18.3.10, gateway: 198.18.3.1}
    ipv6: {addresses: "2001:2:0:3::10", gateway: "2001:2:0:3::1"}
