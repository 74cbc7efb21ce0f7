//! Which of the tester's hosts is on which port, and the frames of a case as those hosts send them.

use crate::Error;
use crate::surroundings::is_ccm;
use sinckit_wire::{
    Endpoints, Envelope, FrameBuf, LabPort, Mac, Network, Packet, Port, Profile, Role, Setup, text,
};
use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// From the ranges for benchmarks (RFC 2544, RFC 5180): a source and a destination in each version.
pub(super) const PLAIN_ADDRESSES: [[IpAddr; 2]; 2] = [
    [IpAddr::V4(Ipv4Addr::new(198, 18, 0, 1)), IpAddr::V4(Ipv4Addr::new(198, 19, 255, 254))],
    [
        IpAddr::V6(Ipv6Addr::new(0x2001, 2, 0, 0, 0, 0, 0, 1)),
        IpAddr::V6(Ipv6Addr::new(0x2001, 2, 0, 1, 0, 0, 0, 1)),
    ],
];
/// So many hosts of one port fit into any router's table of neighbours.
const MOST_HOSTS: u64 = 200;
const ETHERNET_LEN: usize = 14;
const TAG_LEN: usize = 4;

/// The ports of a real device. The last faces the destination.
#[derive(Clone, Debug)]
pub struct Wiring {
    pub(super) names: Vec<String>,
    pub(super) ports: Vec<LabPort>,
    pub(super) role: Role,
}

/// One of the tester's hosts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Station {
    pub port: Port,
    pub mac: Mac,
    pub ip: IpAddr,
    pub vlans: Vec<u16>,
}

impl Station {
    pub fn is_unicast(&self) -> bool {
        self.mac.0[0] & 1 == 0
    }
}

impl Wiring {
    /// Each interface gets the port of the setup that names it, or else the one in its place.
    pub fn new(interfaces: &[String], setup: &Setup) -> Result<Self, Error> {
        Self::for_role(Role::Switch, interfaces, setup)
    }

    /// As [`Self::new`], for any device. That of a CCM role has a port for each of its links.
    pub fn for_role(role: Role, interfaces: &[String], setup: &Setup) -> Result<Self, Error> {
        let refuse = |message: String| Err(Error::Usage(message));
        let links = sinckit_model::keeps_ports(role, setup).filter(|_| is_ccm(role));
        if let Some(links) = links.filter(|&links| links as usize != interfaces.len()) {
            return refuse(format!(
                "this {role} has {}: give --port for each, in the order of the topology's links",
                text::count(links.into(), "link")
            ));
        }
        if interfaces.len() < if links.is_some() { 1 } else { 2 } {
            return refuse("give --port twice or more: the last faces the destination".into());
        }
        let is_by_name = setup.ports.iter().any(|port| port.interface.is_some());
        if !is_by_name && ![0, interfaces.len()].contains(&setup.ports.len()) {
            let (listed, given) = (text::count(setup.ports.len() as u64, "port"), interfaces.len());
            return refuse(format!("the setup lists {listed}, but --port is given {given} times"));
        }
        let mut ports = Vec::new();
        for (index, name) in interfaces.iter().enumerate() {
            let shown = text::excerpt(name);
            if interfaces[..index].contains(name) {
                return refuse(format!("the port {shown} is given twice"));
            }
            let named = setup.ports.iter().find(|port| port.interface.as_ref() == Some(name));
            ports.push(match named {
                None if is_by_name => {
                    return refuse(format!("none of the setup's `ports` has `interface: {shown}`"));
                }
                named => named.or(setup.ports.get(index)).cloned().unwrap_or_default(),
            });
        }
        let wiring = Self { names: interfaces.into(), ports, role };
        wiring.lopsided().map_or(Ok(wiring), refuse)
    }

    /// What some ports have and another lacks.
    fn lopsided(&self) -> Option<String> {
        PLAIN_ADDRESSES.iter().zip(["ipv4", "ipv6"]).find_map(|(&[like, _], key)| {
            let depth = |port: &LabPort| port.network(like).map(|net| net.gateway.is_some());
            let most = self.ports.iter().map(depth).max()?;
            let lacking = self.ports.iter().position(|port| depth(port) != most)?;
            let inner = if depth(&self.ports[lacking]).is_some() { ".gateway" } else { "" };
            let name = text::excerpt(&self.names[lacking]);
            Some(format!("the setup gives `{key}{inner}` for some ports, but not for {name}"))
        })
    }

    pub(crate) fn name(&self, port: Port) -> &str {
        &self.names[port as usize]
    }

    pub(crate) fn len(&self) -> usize {
        self.ports.len()
    }

    pub(crate) fn destination(&self) -> Port {
        self.ports.len() as Port - 1
    }

    pub(super) fn network(&self, port: Port, like: IpAddr) -> Option<&Network> {
        self.ports[port as usize].network(like)
    }

    pub(super) fn is_routed(&self) -> bool {
        let mut networks = PLAIN_ADDRESSES.iter().filter_map(|&[like, _]| self.network(0, like));
        networks.any(|network| network.gateway.is_some())
    }

    /// A host of the setup's.
    pub(super) fn station_at(&self, port: Port, ip: IpAddr) -> Station {
        let [.., a, b, c] = match ip {
            IpAddr::V4(ip) => ip.to_ipv6_mapped().octets(),
            IpAddr::V6(ip) => ip.octets(),
        };
        let vlans = self.ports[port as usize].vlan.into_iter().collect();
        Station { port, mac: Mac([0x02, b'S', port as u8, a, b, c]), ip, vlans }
    }

    /// The host of a port that stands in for `planned`, who is the `rank`th to need one there.
    pub(super) fn station(&self, planned: Station, rank: u64) -> Station {
        let Station { port, ip, .. } = planned;
        let own = self.network(port, ip).map(|net| net.addresses.cycle(rank % MOST_HOSTS));
        let mut station = own.map_or(planned.clone(), |ip| self.station_at(port, ip));
        station.vlans = self.ports[port as usize].vlan.map_or(planned.vlans, |vlan| vec![vlan]);
        station
    }

    /// Everything around a UDP payload from one host to another.
    pub(super) fn envelope(&self, from: &Station, to: &Station, ports: [u16; 2]) -> Envelope {
        let [src_port, dst_port] = ports;
        let gateway = self.network(from.port, from.ip).and_then(|network| network.gateway_mac);
        Envelope {
            src_mac: from.mac,
            dst_mac: gateway.unwrap_or(to.mac),
            vlans: from.vlans.clone(),
            endpoints: Endpoints { src: from.ip, dst: to.ip, src_port, dst_port },
        }
    }

    /// The two hosts of a frame, as it has them, with the ports still unknown.
    fn ends(frame: &FrameBuf, packet: &Packet) -> Option<[Station; 2]> {
        let macs = packet.macs(&frame.bytes)?;
        let ends = packet.endpoints(&frame.bytes).filter(|_| packet.is_routable());
        let ips = ends.map_or(PLAIN_ADDRESSES[0], |ends| [ends.src, ends.dst]);
        let vlans = packet.vlans(&frame.bytes);
        Some([0, 1].map(|end| Station {
            port: 0,
            mac: macs[end],
            ip: ips[end],
            vlans: vlans.clone(),
        }))
    }

    /// The hosts between whom a frame goes that [`Self::fit`] has been through.
    pub(crate) fn path(&self, frame: &FrameBuf, profile: &Profile) -> Option<[Station; 2]> {
        let [from, to] = Self::ends(frame, &Packet::walk(&frame.frame(), profile))?;
        let owns = |&port: &Port| {
            self.network(port, to.ip).is_some_and(|net| net.addresses.contains(to.ip))
        };
        let vlans = if self.ports[frame.port as usize].vlan.is_some() {
            Vec::new()
        } else {
            to.vlans.clone()
        };
        let to = match (0..=self.destination()).find(owns) {
            Some(port) if self.is_routed() => self.station_at(port, to.ip),
            _ => {
                let port = if frame.port == self.destination() {
                    self.home(to.mac)
                } else {
                    self.destination()
                };
                let port = (0..=self.destination()).find(owns).unwrap_or(port);
                let vlans = self.ports[port as usize].vlan.map_or(vlans, |vlan| vec![vlan]);
                Station { port, vlans, ..to }
            }
        };
        Some([Station { port: frame.port, ..from }, to])
    }

    /// The sources take turns on their ports, and each keeps its own from case to case.
    fn home(&self, mac: Mac) -> Port {
        Port::from(u16::from_be_bytes([mac.0[4], mac.0[5]]).wrapping_sub(1))
            % self.destination().max(1)
    }

    /// Gives each frame its port, addresses and tag. The error says what the lab lacks.
    pub(crate) fn fit(&self, frames: &mut [FrameBuf], profile: &Profile) -> Result<(), String> {
        let mut ranks: Vec<BTreeMap<IpAddr, u64>> = vec![BTreeMap::new(); self.ports.len()];
        let mut destination = None;
        for frame in frames {
            let packet = Packet::walk(&frame.frame(), profile);
            let ends =
                Self::ends(frame, &packet).ok_or("it has a frame with no Ethernet header")?;
            self.admit(&packet, &ends[0])?;
            let was_tagged = !ends[0].vlans.is_empty();
            let is_back = ends[0].mac == *destination.get_or_insert(ends[1].mac);
            let mut ports = [self.home(ends[usize::from(is_back)].mac), self.destination()];
            ports.rotate_left(is_back.into());
            let [from, to] = [0, 1].map(|end| {
                let (port, planned) = (ports[end], ends[end].clone());
                let ranks = &mut ranks[port as usize];
                let next = ranks.len() as u64;
                let rank = *ranks.entry(planned.ip).or_insert(next);
                self.station(Station { port, ..planned }, rank)
            });
            let next_hop = self.envelope(&from, &to, [0, 0]).dst_mac;
            if packet.is_routable() {
                packet.readdress(&mut frame.bytes, [(from.mac, from.ip), (next_hop, to.ip)]);
            }
            if !was_tagged {
                from.vlans.iter().for_each(|&vlan| tag(&mut frame.bytes, vlan));
            }
            (frame.port, frame.wire_len) = (from.port, frame.bytes.len() as u32);
            self.check_size(frame.bytes.len(), from.vlans.len())?;
        }
        Ok(())
    }

    /// For frames that have their ports and addresses: they only learn a real router's MAC address.
    pub(crate) fn fit_placed(
        &self,
        frames: &mut [FrameBuf],
        profile: &Profile,
    ) -> Result<(), String> {
        for frame in frames {
            let packet = Packet::walk(&frame.frame(), profile);
            let Some([from, to]) = Self::ends(frame, &packet) else { continue };
            let network = self.ports.get(frame.port as usize).and_then(|port| port.network(to.ip));
            let gateway = network.and_then(|network| network.gateway_mac);
            if let Some(mac) = gateway.filter(|_| to.is_unicast()) {
                frame.bytes[..mac.0.len()].copy_from_slice(&mac.0);
            }
            self.check_size(frame.bytes.len(), from.vlans.len())?;
        }
        Ok(())
    }

    fn admit(&self, packet: &Packet, from: &Station) -> Result<(), String> {
        let has_vlan = self.ports.iter().any(|port| port.vlan.is_some());
        if !from.vlans.is_empty() && (has_vlan || self.is_routed()) {
            Err("it needs VLAN tags of its own, and the setup gives a `vlan` or a `gateway`".into())
        } else if self.is_routed() && !packet.is_routable() {
            Err("it is not sent over IP, and the setup gives a `gateway`".into())
        } else if self.is_routed()
            && self.network(0, from.ip).is_none_or(|net| net.gateway.is_none())
        {
            let version = if from.ip.is_ipv4() { 4 } else { 6 };
            Err(format!("it needs IPv{version}, and the setup has no `ipv{version}.gateway`"))
        } else {
            Ok(())
        }
    }

    /// The least of all ports.
    pub(super) fn mtu(&self) -> Option<u32> {
        self.ports.iter().filter_map(|port| port.mtu).min()
    }

    /// Linux allows for a single 802.1Q tag on top of the MTU, but not for a service tag.
    fn check_size(&self, len: usize, tags: usize) -> Result<(), String> {
        let needed = len - ETHERNET_LEN - if tags == 1 { TAG_LEN } else { 0 };
        match self.mtu().filter(|&mtu| needed > mtu as usize) {
            Some(mtu) => Err(format!("it needs an MTU of {needed}, and the lab's is {mtu}")),
            None => Ok(()),
        }
    }
}

/// Puts an 802.1Q tag behind the MAC addresses.
pub(super) fn tag(frame: &mut Vec<u8>, vlan: u16) {
    let at = ETHERNET_LEN - 2;
    frame.splice(at..at, [0x8100, vlan].into_iter().flat_map(u16::to_be_bytes));
}
