//! ARP (RFC 826) and neighbour discovery (RFC 4861), as far as the tester's hosts need them.

use super::wiring::{self, Station};
use etherparse::{
    ArpEthIpv4Packet, ArpOperation, LinkSlice, NetSlice, PacketBuilder, SlicedPacket,
    TransportSlice, icmpv6,
};
use sinckit_wire::Mac;
use std::net::{IpAddr, Ipv6Addr};

const BROADCAST: [u8; 6] = [0xFF; 6];
/// A neighbour refuses any other, since the message may then have crossed a router.
const HOP_LIMIT: u8 = 255;
const SOLICITED_AND_OVERRIDE: [u8; 4] = [0x60, 0, 0, 0];
const SOURCE_LINK_ADDRESS: u8 = 1;
const TARGET_LINK_ADDRESS: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Message {
    pub mac: Mac,
    pub ip: IpAddr,
    /// Whom the sender asks for. An answer asks for nobody.
    pub wanted: Option<IpAddr>,
}

pub(super) fn parse(frame: &[u8]) -> Option<Message> {
    let sliced = SlicedPacket::from_ethernet(frame).ok()?;
    let LinkSlice::Ethernet2(link) = sliced.link? else { return None };
    match (sliced.net?, sliced.transport) {
        (NetSlice::Arp(arp), _) => {
            let arp = arp.to_packet().try_eth_ipv4().ok()?;
            let wanted = (arp.operation == ArpOperation::REQUEST).then(|| arp.target_ipv4.into());
            Some(Message { mac: Mac(arp.sender_mac), ip: arp.sender_ipv4.into(), wanted })
        }
        (NetSlice::Ipv6(ip), Some(TransportSlice::Icmpv6(icmp))) => {
            let (mac, target) =
                (Mac(link.source()), IpAddr::from(*icmp.payload().first_chunk::<16>()?));
            match icmp.type_u8() {
                icmpv6::TYPE_NEIGHBOR_SOLICITATION => {
                    Some(Message { mac, ip: ip.header().source().into(), wanted: Some(target) })
                }
                icmpv6::TYPE_NEIGHBOR_ADVERTISEMENT => {
                    // A virtual router answers from one MAC address for another.
                    let named = match icmp.payload()[16..] {
                        [TARGET_LINK_ADDRESS, 1, a, b, c, d, e, f, ..] => Mac([a, b, c, d, e, f]),
                        _ => mac,
                    };
                    Some(Message { mac: named, ip: target, wanted: None })
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// `None` if the two are not of one version of IP.
pub(super) fn question(from: &Station, wanted: IpAddr) -> Option<Vec<u8>> {
    build(from, None, wanted)
}

/// `None` too for a host that only checks whether an IPv6 address is free.
pub(super) fn answer(from: &Station, asker: &Message) -> Option<Vec<u8>> {
    build(from, Some(asker.mac), asker.ip).filter(|_| asker.ip != Ipv6Addr::UNSPECIFIED)
}

/// An answer if the other's MAC address is known, and else a question for it.
fn build(from: &Station, other_mac: Option<Mac>, other: IpAddr) -> Option<Vec<u8>> {
    let (mut frame, other_mac) = (Vec::new(), other_mac.map(|mac| mac.0));
    match (from.ip, other) {
        (IpAddr::V4(own), IpAddr::V4(other)) => {
            let arp = ArpEthIpv4Packet {
                operation: other_mac.map_or(ArpOperation::REQUEST, |_| ArpOperation::REPLY),
                sender_mac: from.mac.0,
                sender_ipv4: own.octets(),
                target_mac: other_mac.unwrap_or_default(),
                target_ipv4: other.octets(),
            };
            let link = PacketBuilder::ethernet2(from.mac.0, other_mac.unwrap_or(BROADCAST));
            link.arp(arp.into()).write(&mut frame).ok()?;
        }
        (IpAddr::V6(own), IpAddr::V6(other)) => {
            let [.., a, b, c] = other.octets();
            let solicited_node = [0xFF, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0xFF, a, b, c];
            let (to, kind, flags, target, option) = match other_mac {
                None => (
                    solicited_node,
                    icmpv6::TYPE_NEIGHBOR_SOLICITATION,
                    [0; 4],
                    other,
                    SOURCE_LINK_ADDRESS,
                ),
                Some(_) => (
                    other.octets(),
                    icmpv6::TYPE_NEIGHBOR_ADVERTISEMENT,
                    SOLICITED_AND_OVERRIDE,
                    own,
                    TARGET_LINK_ADDRESS,
                ),
            };
            let body = [&target.octets()[..], &[option, 1], &from.mac.0].concat();
            PacketBuilder::ethernet2(from.mac.0, other_mac.unwrap_or([0x33, 0x33, 0xFF, a, b, c]))
                .ipv6(own.octets(), to, HOP_LIMIT)
                .icmpv6_raw(kind, 0, flags)
                .write(&mut frame, &body)
                .ok()?;
        }
        _ => return None,
    }
    from.vlans.iter().for_each(|&vlan| wiring::tag(&mut frame, vlan));
    Some(frame)
}
